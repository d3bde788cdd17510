from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from cairn.accounts.models import Site

PASSWORD_HINT = _("At least 8 characters, and not a common one.")


class JoinForm(auth_forms.UserCreationForm):  # type: ignore[type-arg]
    class Meta(auth_forms.UserCreationForm.Meta):
        model = User
        help_texts = {"username": _("Letters and digits, with no spaces.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = PASSWORD_HINT
        self.fields["password2"].label = _("Password again")
        self.fields["password2"].help_text = ""


class PasswordChangeForm(auth_forms.PasswordChangeForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = PASSWORD_HINT
        self.fields["new_password2"].label = _("New password again")
        self.fields["new_password2"].help_text = ""


class InvitationForm(forms.Form):
    uses = forms.IntegerField(
        label=_("How many people may use it?"), min_value=1, max_value=5000, initial=1
    )


class SiteForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Site
        fields = ["open_sign_up"]
