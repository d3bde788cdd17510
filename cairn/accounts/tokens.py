from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from flashcards.bulk import rows_where
from flashcards.models import Learner

_HOLDER = 'is_active AND id = (SELECT user_id FROM authtoken_token WHERE "key" = %s)'


class LearnerTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, str]:
        for user in rows_where(User, _HOLDER, key) if key.isalnum() else []:
            [user.learner] = rows_where(Learner, "user_id = %s", user.pk)
            return user, key
        raise AuthenticationFailed(_("Invalid token."))
