from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from cairn.accounts.backends import active_user

_HOLDER = 'id = (SELECT user_id FROM authtoken_token WHERE "key" = %s)'


class LearnerTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, str]:
        if key.isalnum() and (user := active_user(_HOLDER, key)):
            return user, key
        raise AuthenticationFailed(_("Invalid token."))
