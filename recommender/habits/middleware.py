"""Notes which pages a learner opens, once each page is on its way to them."""

import logging
from collections.abc import Callable

from django.db import DatabaseError
from django.http import HttpResponseBase
from django.utils import timezone

from flashcards.views.http import LearnerRequest
from recommender.habits.commands import action_of
from recommender.habits.history import record_action

logger = logging.getLogger(__name__)


class HabitsMiddleware:
    def __init__(self, get_response: Callable[[LearnerRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: LearnerRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if response.status_code == 200 and _is_a_visit(request) and (action := action_of(request)):
            close = response.close

            def record_and_close() -> None:
                try:
                    record_action(learner=request.learner, action=action, now=timezone.now())
                except DatabaseError:
                    logger.warning("An action was not recorded", exc_info=True)
                finally:
                    close()

            # A WSGI server closes a response after it has sent it.
            response.close = record_and_close  # type: ignore[method-assign]
        return response


def _is_a_visit(request: LearnerRequest) -> bool:
    """Fragments, the service worker's copies and a browser's prefetches are nobody's choice."""
    return (
        request.method == "GET"
        and request.META.get("HTTP_ACCEPT", "").startswith("text/html")
        and "HTTP_SEC_PURPOSE" not in request.META
        and request.user.is_authenticated
    )
