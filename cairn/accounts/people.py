"""The admin's page for letting people in."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from cairn.accounts.forms import InvitationForm, SiteForm
from cairn.accounts.joining import open_invitations
from cairn.accounts.models import Invitation, Site
from flashcards.views.http import LearnerRequest

may_add_people = permission_required("auth.add_user", raise_exception=True)


@may_add_people
@require_http_methods(["GET", "POST"])
def invitations(request: LearnerRequest) -> HttpResponse:
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        Invitation.objects.create(created_by=request.user, uses_left=form.cleaned_data["uses"])
        return redirect("invitations")
    context = {
        "form": form,
        "site_form": SiteForm(instance=Site.current()),
        "invitations": open_invitations(timezone.now()).order_by("-pk"),
        "origin": settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/"),
    }
    return render(request, "accounts/invitations.html", context)


@may_add_people
@require_POST
def revoke_invitation(request: LearnerRequest, invitation_id: int) -> HttpResponse:
    Invitation.objects.filter(pk=invitation_id).delete()
    return redirect("invitations")


@may_add_people
@require_POST
def switch_sign_up(request: LearnerRequest) -> HttpResponse:
    site = SiteForm(request.POST, instance=Site.current()).save()
    text = _("Anyone can sign up.") if site.open_sign_up else _("People join by invitation only.")
    messages.success(request, text)
    return redirect("invitations")
