import re
import runpy
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core import mail
from django.test import Client
from django.urls import reverse

import cairn
from cairn.stored_files import stored_names
from flashcards import jobs
from tests.belongings import SECRET, all_rows, furnish
from tests.factories import make_note
from tests.support import PASSWORD


@pytest.fixture
def with_address(web, settings):
    settings.SENDS_MAIL = True
    web.post(reverse("email"), {"email": "owner@example.org", "password": PASSWORD})


def ask_for_reset(address):
    response = Client().post(reverse("forgotten-password"), {"email": address})
    jobs.run_waiting()
    return response.url


def test_a_mailed_link_sets_a_new_password_once(with_address, mailoutbox):
    ask_for_reset("Owner@example.org")
    link = re.search(r"http://testserver(\S+)", mailoutbox[0].body)[1]
    visitor, new = Client(), "a different hill"

    visitor.post(visitor.get(link).url, {"new_password1": new, "new_password2": new})

    assert User.objects.get().check_password(new)
    assert "has expired" in Client().get(link).text


def test_asking_tells_nothing_and_cannot_flood_an_inbox(with_address, mailoutbox):
    addresses = ["owner@example.org"] * 3 + ["nobody@example.org"]
    assert len({ask_for_reset(address) for address in addresses}) == 1
    assert len(mailoutbox) == 1


def test_changing_the_address_or_leaving_needs_the_password(web):
    web.post(reverse("email"), {"email": "thief@example.org", "password": "guess"})
    web.post(reverse("delete-account"), {"password": "guess"})
    assert User.objects.values_list("email", "is_active").get() == ("", True)


def test_leaving_erases_everything_of_theirs_and_nothing_else(web, learner, stranger):
    furnish(learner)
    kept = make_note(stranger)
    jobs.run_waiting()
    assert list(stored_names(str(learner.pk)))

    web.post(reverse("delete-account"), {"password": PASSWORD})
    assert not Client().login(
        request=web.request().wsgi_request, username="owner", password=PASSWORD
    )
    jobs.run_waiting()

    assert not [key for key, row in all_rows().items() if SECRET in str(row)]
    assert not [key for key, row in all_rows().items() if row.get("owner_id") == learner.pk]
    assert list(stored_names(str(learner.pk))) == []
    assert stranger.notes.get() == kept


def test_the_only_admin_cannot_leave_others_behind(client, site_admin, learner):
    client.force_login(site_admin.user)
    response = client.post(reverse("delete-account"), {"password": PASSWORD}, follow=True)
    assert "only admin" in response.text
    assert User.objects.filter(is_active=True).count() == 2


def test_the_mail_address_in_the_environment_sets_up_the_mailer(settings, monkeypatch):
    monkeypatch.setenv("EMAIL_URL", "smtp+tls://cairn:p%40ss@localhost:2587")
    monkeypatch.setenv("CAIRN_MAIL_FROM", "cairn@example.org")
    settings.MAILERS = runpy.run_path(str(Path(cairn.__file__).with_name("settings.py")))["MAILERS"]

    mailer = mail.mailers.default
    assert (mailer.host, mailer.port, mailer.use_tls) == ("localhost", 2587, True)
    assert (mailer.username, mailer.password) == ("cairn", "p@ss")
