from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.http import HttpRequest

from flashcards.bulk import rows_where
from flashcards.models import Learner


def active_user(condition: str, value: object) -> User | None:
    """With their learner. Every request starts here."""
    for user in rows_where(User, f"is_active AND {condition}", value):
        [user.learner] = rows_where(Learner, "user_id = %s", user.pk)
        return user
    return None


def user_named(name: str) -> User | None:
    """Phones capitalise the first letter of whatever is typed, so case is only a tie-break."""
    users = User.objects.select_related("learner")
    return users.filter(username=name).first() or users.filter(username__iexact=name).first()


def throttled_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """Every spelling that signs in to an account shares that account's count of failures."""
    name = (credentials or {}).get("username") or request.POST.get("username", "")
    return User.normalize_username(name.strip()).casefold()


class LearnerBackend(ModelBackend):
    def authenticate(
        self,
        request: HttpRequest | None,
        username: str | None = None,
        password: str | None = None,
        **kwargs: Any,
    ) -> User | None:
        user = user_named(username or "")
        return super().authenticate(request, user.username if user else username, password)

    def get_user(self, user_id: Any) -> User | None:
        return active_user("id = %s", user_id)
