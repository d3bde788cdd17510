from django.contrib.auth.views import LogoutView
from django.urls import path

from cairn.accounts import own_account, people, views

urlpatterns = [
    path("login/", views.SignIn.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("password/", views.ChangePassword.as_view(), name="password"),
    path("token/", views.api_token, name="api-token"),
    path("email/", own_account.email, name="email"),
    path("delete/", own_account.delete, name="delete-account"),
    path("forgotten/", own_account.AskForReset.as_view(), name="forgotten-password"),
    path("reset/<uidb64>/<token>/", own_account.ResetPassword.as_view(), name="reset-password"),
    path("join/", views.join, name="sign-up"),
    path("join/<slug:code>/", views.join, name="join"),
    path("invitations/", people.invitations, name="invitations"),
    path("invitations/<int:invitation_id>/revoke/", people.revoke_invitation, name="uninvite"),
    path("invitations/open/", people.switch_sign_up, name="switch-sign-up"),
]
