from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission, User
from django.utils import timezone

from flashcards import jobs
from flashcards.models import ArrivalLimit, Job
from flashcards.study.log import set_due_days
from flashcards.study.strain import sample_backlogs, strained_learners
from tests.conftest import make_learner

LIMITS = "/admin/flashcards/arrivallimit/"
TUNE = f"{LIMITS}tune/"
OVERLOADED = "/admin/flashcards/learner/overloaded/"


@pytest.fixture
def admin(term, client, site_admin):
    client.force_login(site_admin.user)
    return client


def test_the_site_default_is_always_there_once(admin):
    assert "site default already" in admin.post(f"{LIMITS}add/", {"new_per_day": 5}).text
    site = ArrivalLimit.objects.get()

    assert "Site default" in admin.get(LIMITS).text
    assert admin.post(f"{LIMITS}{site.pk}/delete/", {"post": "yes"}).status_code == 403
    admin.post(LIMITS, {"action": "delete_selected", "_selected_action": site.pk, "post": "yes"})
    assert ArrivalLimit.objects.get() == site


def test_a_decks_limit_is_found_by_name_added_logged_and_removed(term, admin):
    deck = term.add(50, "Spanish")
    field = {"app_label": "flashcards", "model_name": "arrivallimit", "field_name": "deck"}
    found = admin.get(f"{LIMITS}decks/", field | {"term": "owner span"}).json()["results"]
    assert found == [{"id": str(deck.pk), "text": "owner: Spanish"}]
    found = admin.get("/admin/autocomplete/", field | {"field_name": "learner", "term": "own"})
    assert [each["text"] for each in found.json()["results"]] == ["owner"]

    admin.post(f"{LIMITS}add/", {"deck": deck.pk, "new_per_day": 3})
    assert term.work().new == 3
    assert LogEntry.objects.get().change_message == "Arrival rate λ: inherited → 3."

    admin.post(f"{LIMITS}{deck.arrivallimit.pk}/delete/", {"post": "yes"})
    assert term.work().new > 3


@pytest.mark.parametrize("level", ["site", "learner", "deck"])
def test_tuning_previews_a_change_and_then_saves_and_logs_it(term, admin, level):
    deck = term.add(200)
    unlimited = term.wake().new
    url = TUNE + {"site": "", "learner": f"?learner={deck.owner_id}"}.get(level, f"?deck={deck.pk}")

    page = admin.post(url, {"new_per_day": 2, "preview": "Preview"})

    now, proposed = page.context["effects"]
    assert (now.work.new, proposed.work.new) == (unlimited, 2)
    assert proposed.progress.finish > now.progress.finish
    for mark in ("Threshold", "Limit 200", "Proposed 2"):
        assert mark in page.text
    assert term.work().new == unlimited
    assert not LogEntry.objects.exists()

    page = admin.post(url, {"new_per_day": 2, "save": "Save"}, follow=True)

    assert term.work().new == 2
    assert term.learner.jobs.filter(kind="replan", state="waiting").exists()
    assert "→ 2." in page.context["changes"][0].change_message


def test_tuning_works_before_there_is_a_plan_and_refuses_nonsense(admin):
    assert "no plan to plot yet" in admin.get(TUNE).text
    assert "errorlist" in admin.post(TUNE, {"new_per_day": -1, "save": "Save"}).text
    for query in ("learner=x", "learner=999", f"learner={10**30}", f"deck={10**30}"):
        assert admin.get(f"{TUNE}?{query}").status_code == 404


def test_each_page_needs_its_permission(term, client):
    client.force_login(term.learner.user)
    assert [client.get(url).status_code for url in (TUNE, OVERLOADED)] == [302, 302]

    staff = make_learner("staff", is_staff=True).user
    client.force_login(staff)
    assert [client.get(url).status_code for url in (TUNE, OVERLOADED)] == [403, 403]

    may_look = Permission.objects.filter(codename__in=["view_arrivallimit", "view_learner"])
    staff.user_permissions.set(may_look)
    assert [client.get(url).status_code for url in (TUNE, OVERLOADED)] == [200, 200]
    for url in (TUNE, f"{TUNE}?learner={staff.pk}"):
        assert client.post(url, {"new_per_day": 1, "save": "Save"}).status_code == 403
    assert not ArrivalLimit.objects.filter(new_per_day=1).exists()


def test_a_learner_is_listed_while_past_the_threshold_or_falling_behind(term, admin, learner):
    term.add(30)
    term.give(60)
    term.study(0)
    assert strained_learners(now=timezone.now()) == []

    term.give([1, 0, 0, 0, 0, 0, 0])
    term.wake(1)
    sample_backlogs(now=timezone.now())
    [strain] = strained_learners(now=timezone.now())
    assert (strain.past_threshold, strain.growing) == (True, False)

    term.give(60)
    missed = dict.fromkeys(learner.cards.values_list("pk", flat=True), term.date(3).toordinal())
    set_due_days(learner=learner, days=missed, now=timezone.now())
    term.wake(8)
    sample_backlogs(now=timezone.now())
    [strain] = strained_learners(now=timezone.now())
    assert (strain.past_threshold, strain.growing) == (False, True)
    assert "Backlog growing" in admin.get(OVERLOADED).text

    term.study(8)
    sample_backlogs(now=timezone.now() + timedelta(days=1))
    assert strained_learners(now=timezone.now() + timedelta(days=1)) == []


def test_only_failed_jobs_are_retried(admin, learner):
    failed = Job.objects.create(kind="sample backlogs", state="failed", attempts=3)
    done = Job.objects.create(kind="replan", owner=learner, state="done", attempts=1)

    chosen = {"action": "retry", "_selected_action": [failed.pk, done.pk]}
    assert "1 job will run again" in admin.post("/admin/flashcards/job/", chosen, follow=True).text
    jobs.run_waiting()

    assert set(Job.objects.values_list("state", "attempts")) == {("done", 1)}


def test_learners_and_decks_go_only_with_their_account(term, admin, learner):
    deck = term.add(2)
    for url in (f"learner/{learner.pk}", f"deck/{deck.pk}", f"job/{learner.jobs.first().pk}"):
        assert admin.get(f"/admin/flashcards/{url}/change/").status_code == 200
        assert admin.post(f"/admin/flashcards/{url}/delete/", {"post": "yes"}).status_code == 403

    admin.post(f"/admin/auth/user/{learner.pk}/delete/", {"post": "yes"})
    assert not User.objects.filter(pk=learner.pk).exists()
