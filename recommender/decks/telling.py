"""What a learner tells the recommender: feedback on a deck, and goals."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from flashcards.errors import Refused
from flashcards.models import Learner
from flashcards.sharing.access import visible_publications
from flashcards.transfer.sections import Section, include, leave_out
from recommender.decks.core.bags import goal_words
from recommender.decks.training import request_training
from recommender.models.decks import DeckFeedback, Goal, OwnWords

GOALS_KEPT = 20

include(Section(Goal, key=("text",)))
leave_out(DeckFeedback, because="it is about this site's library")
leave_out(OwnWords, because="it follows from the notes")


def feedback_of(learner: Learner) -> QuerySet[DeckFeedback]:
    return learner.deck_feedback.filter(publication__in=visible_publications(learner))


@transaction.atomic
def give_feedback(
    *, learner: Learner, publication_id: int, verdict: str | None, now: datetime
) -> None:
    """A verdict replaces the one before it, and None takes it back."""
    publication = visible_publications(learner).get(pk=publication_id)
    if verdict:
        said = {"verdict": verdict, "given_at": now}
        learner.deck_feedback.update_or_create(publication=publication, defaults=said)
    else:
        learner.deck_feedback.filter(publication=publication).delete()
    request_training()


@transaction.atomic
def set_goal(*, learner: Learner, text: str, now: datetime) -> Goal:
    """It becomes the one that counts. Setting an old one again brings it back."""
    text = " ".join(text.split())
    if not goal_words(text):
        raise Refused(_("Name a subject or an exam, as in “pass JLPT N5”."))
    learner.lock()
    goal = learner.goals.filter(text__iexact=text).first() or Goal(owner=learner, first_set_at=now)
    goal.text, goal.set_at = text, now
    goal.save()
    oldest = learner.goals.order_by("-set_at").values_list("pk", flat=True)[GOALS_KEPT:]
    learner.goals.filter(pk__in=list(oldest)).delete()
    return goal


@transaction.atomic
def forget_goal(*, learner: Learner, goal_id: int) -> None:
    learner.goals.get(pk=goal_id).delete()
    request_training()
