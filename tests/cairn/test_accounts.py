import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from cairn.accounts.joining import set_up_code
from cairn.accounts.models import Invitation
from tests.support import PASSWORD

pytestmark = pytest.mark.django_db


def account(name):
    return {"username": name, "password1": PASSWORD, "password2": PASSWORD}


def sign_in(client, name, password=PASSWORD, **extra):
    return client.post(reverse("login"), {"username": name, "password": password}, **extra)


def test_the_first_visit_on_this_machine_creates_the_admin():
    client = Client(SERVER_NAME="localhost")
    assert b"Create account" in client.get("/").content

    response = client.post("/", account("first"), follow=True)

    assert User.objects.get().is_superuser
    assert b"How many minutes" in response.content


def test_set_up_cannot_be_posted_from_another_site():
    client = Client(SERVER_NAME="localhost", enforce_csrf_checks=True)
    assert client.post("/", account("first")).status_code == 403
    assert not User.objects.exists()


@pytest.mark.parametrize(
    "visitor",
    [
        {"SERVER_NAME": "localhost", "REMOTE_ADDR": "192.0.2.7"},
        {"SERVER_NAME": "localhost", "HTTP_X_FORWARDED_FOR": "192.0.2.7"},
        {"SERVER_NAME": "testserver"},
    ],
)
def test_others_on_the_network_need_the_printed_code(visitor):
    client = Client(**visitor)
    assert client.post("/?code=guess", account("first")).status_code == 403
    assert not User.objects.exists()

    client.post(f"/?code={set_up_code()}", account("first"))

    assert User.objects.get().is_superuser


def test_behind_a_proxy_even_loopback_needs_the_code(settings):
    settings.PUBLIC_URL = "https://cairn.example.org"
    assert Client(SERVER_NAME="localhost").post("/", account("first")).status_code == 403


def test_set_up_happens_once(learner):
    Client(SERVER_NAME="localhost").post(f"/?code={set_up_code()}", account("second"))
    assert User.objects.count() == 1


def test_createsuperuser_gives_a_learner():
    call_command("createsuperuser", "--noinput", "--username", "root", "--email", "", verbosity=0)
    assert User.objects.get().learner.minutes_per_day > 0


def test_a_phone_may_capitalise_the_name(client, learner):
    assert sign_in(client, "Owner").status_code == 302


def test_guessing_is_throttled_however_the_name_is_spelled(client, learner, time_machine):
    for name in ["owner", "OWNER", "Owner", " owner", "ｏwner"]:
        sign_in(client, name, "wrong")

    assert sign_in(client, "owner").status_code == 429
    assert sign_in(Client(), "owner", REMOTE_ADDR="192.0.2.7").status_code == 302
    time_machine.move_to(timezone.now() + timedelta(minutes=16))
    assert sign_in(client, "owner").status_code == 302


def test_signing_out_ends_the_session(web):
    web.post(reverse("logout"))
    assert web.get("/").url.startswith(reverse("login"))


def test_a_new_password_signs_out_other_devices(web, learner):
    other = Client()
    sign_in(other, "owner")
    new = "a different hill"

    web.post(
        reverse("password"),
        {"old_password": PASSWORD, "new_password1": new, "new_password2": new},
    )

    assert web.get(reverse("settings")).status_code == 200
    assert other.get(reverse("settings")).status_code == 302
    assert sign_in(other, "owner", new).status_code == 302


def test_sign_up_is_closed_until_an_admin_opens_it(client, site_admin):
    assert Client().post(reverse("sign-up"), account("early")).status_code == 403
    client.force_login(site_admin.user)

    client.post(reverse("switch-sign-up"), {"open_sign_up": "on"})
    Client().post(reverse("sign-up"), account("joined"))

    assert set(User.objects.filter(is_staff=False).values_list("username")) == {("joined",)}


def test_an_invitation_lets_in_as_many_as_it_was_made_for(client, site_admin):
    client.force_login(site_admin.user)
    page = client.post(reverse("invitations"), {"uses": 2}, follow=True).text
    link = re.search(r"http://testserver(/account/join/[^\"]+)", page)[1]

    statuses = [Client().post(link, account(f"guest{n}")).status_code for n in range(3)]

    assert statuses == [302, 302, 403]


def test_an_invitation_expires(site_admin, time_machine):
    link = Invitation.objects.create(created_by=site_admin.user).get_absolute_url()
    time_machine.move_to(timezone.now() + timedelta(days=15))
    assert Client().post(link, account("late")).status_code == 403


def test_only_admins_let_people_in(web):
    assert web.post(reverse("invitations"), {"uses": 1}).status_code == 403
    assert web.post(reverse("switch-sign-up"), {"open_sign_up": "on"}).status_code == 403


def test_a_token_works_until_it_is_revoked(web):
    key = web.post(reverse("api-token")).context["fresh"].key
    program = Client(headers={"Authorization": f"Token {key}"})
    assert program.get(reverse("api-decks")).status_code == 200
    assert key not in web.get(reverse("api-token")).text

    web.post(reverse("api-token"), {"revoke": ""})

    assert program.get(reverse("api-decks")).status_code == 401
