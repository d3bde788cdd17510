import gzip
import zipfile
from datetime import date, timedelta

import pytest
import time_machine
from django.core.management import call_command
from django.utils import timezone

from flashcards import jobs
from flashcards.transfer.imports import import_now
from landmarks.calendars import fetching
from landmarks.models import Event, Subscription
from tests.factories import make_note
from tests.landmarks.events import ics, vevent

TRIP = vevent("trip", "Lisbon trip", ";VALUE=DATE:20240301", "DTEND;VALUE=DATE:20240305")
CHOIR = vevent("choir", "Choir", ":20240304T180000Z", "RRULE:FREQ=WEEKLY;COUNT=3")
DENTIST = vevent("dentist", "Dentist", ":20240401T100000Z")


@pytest.fixture
def feed(start_feed):
    return start_feed(ics("X-WR-CALNAME:Home", TRIP, CHOIR, DENTIST))


@pytest.fixture
def subscribe(web, learner):
    def subscribe(address):
        web.post("/calendars/subscribe/", {"address": address})
        jobs.run_waiting()
        return learner.calendars.latest("pk")

    return subscribe


@pytest.fixture
def refresh(api):
    def refresh(calendar):
        api.post(f"/api/calendars/{calendar.pk}/refresh/")
        jobs.run_waiting()
        calendar.refresh_from_db()

    return refresh


def label(api, event, value=True):
    assert api.put(f"/api/events/{event.pk}/label/", {"label": value}, "json").status_code == 200


def test_a_refresh_keeps_labels_and_anchors_on_events_that_move(
    feed, subscribe, refresh, api, learner
):
    calendar = subscribe(feed.address)
    trip, _first, second, _third, _dentist = calendar.events.order_by("start_ms")
    label(api, trip, False)
    label(api, second)
    anchor = learner.anchors.create(event=trip, deck=make_note(learner).cards.get().deck)
    moved = vevent("choir", "Concert", ":20240313T200000Z", "RECURRENCE-ID:20240311T190000Z")
    later = TRIP.replace("202403", "202405").replace("Lisbon", "Porto")
    feed.body = ics(later, CHOIR.replace("T18", "T19"), moved)

    refresh(calendar)

    assert calendar.name == "Home"
    assert [(e.title, e.dates[0], e.label) for e in calendar.events.order_by("start_ms")] == [
        ("Choir", date(2024, 3, 4), None),
        ("Concert", date(2024, 3, 13), True),
        ("Choir", date(2024, 3, 18), None),
        ("Porto trip", date(2024, 5, 1), False),
    ]
    assert learner.anchors.get(pk=anchor.pk).event.memorability == 0


def test_labels_outlast_new_uids_and_a_feed_that_forgets(feed, subscribe, refresh, api):
    calendar = subscribe(feed.address)
    label(api, calendar.events.get(title="Lisbon trip"))
    label(api, calendar.events.get(title="Dentist"), False)
    feed.body = ics(DENTIST.replace("UID:dentist", "UID:fresh"))
    refresh(calendar)
    assert dict(calendar.events.values_list("title", "label")) == {
        "Lisbon trip": True,
        "Dentist": False,
    }

    feed.body = ics(TRIP.replace("END:VEVENT", "STATUS:CANCELLED\r\nEND:VEVENT"))
    refresh(calendar)
    assert not calendar.events.exists()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"status": 500}, "error 500"),
        ({"status": 404}, "may have been changed"),
        ({"body": b"<html>Sign in</html>"}, "not a calendar"),
        ({"body": ics(TRIP)[:-20]}, "cut short"),
        ({"status": 302, "headers": {"Location": "/again"}}, "too many times"),
        ({"body": gzip.compress(b" " * 10**6), "headers": {"Content-Encoding": "gzip"}}, "large"),
        ({"delay": 5}, "too long"),
    ],
)
def test_a_failed_refresh_keeps_the_events_and_says_so(
    feed, subscribe, refresh, web, monkeypatch, fault, cause
):
    calendar = subscribe(feed.address)
    healthy = {name: getattr(feed, name) for name in fault}
    vars(feed).update(fault)
    with monkeypatch.context() as lowered:
        lowered.setattr(fetching, "MOST_BYTES", 10**5)
        lowered.setattr(fetching, "MOST_SECONDS", 0.2 if "delay" in fault else 60)
        refresh(calendar)

    assert calendar.events.count() == 5
    assert cause in web.get("/calendars/").text
    vars(feed).update(healthy)
    refresh(calendar)
    assert calendar.problem == ""


@pytest.mark.parametrize("scheme", ["https", "webcal"])
def test_a_private_address_is_never_asked(start_feed, subscribe, scheme):
    private = start_feed(ics(TRIP), allowed=False)
    assert "private network" in subscribe(private.address.replace("http", scheme)).problem
    assert private.asked == 0


def test_a_redirect_is_followed_only_where_the_address_itself_could_go(
    feed, start_feed, subscribe, refresh
):
    private, signpost = start_feed(ics(TRIP), allowed=False), start_feed()
    signpost.status, signpost.headers = 302, {"Location": private.address.replace("http", "https")}
    calendar = subscribe(signpost.address)
    assert "private network" in calendar.problem

    signpost.headers = {"Location": private.address}
    refresh(calendar)
    assert "must start with https" in calendar.problem
    assert private.asked == 0

    signpost.headers = {"Location": feed.address}
    refresh(calendar)
    assert calendar.events.count() == 5


def test_what_is_not_a_secure_address_is_refused_at_once(start_feed, web, learner):
    for address in (start_feed(allowed=False).address, "my calendar", "https://"):
        assert "must start with" in web.post("/calendars/subscribe/", {"address": address}).text
    assert not learner.calendars.exists()


def test_subscriptions_refresh_by_themselves(feed, subscribe):
    calendar = subscribe(feed.address)
    feed.body = ics(TRIP)
    for hours, events in ((2, 5), (7, 1)):
        with time_machine.travel(timezone.now() + timedelta(hours=hours)):
            jobs.enqueue("tend calendars", None)
            jobs.run_waiting()
        assert calendar.events.count() == events


def test_the_address_is_in_no_page_job_log_or_backup(
    feed, subscribe, refresh, web, api, learner, stranger, tmp_path, caplog
):
    calendar = subscribe(feed.address)
    label(api, calendar.events.get(title="Dentist"))
    feed.status = 403
    refresh(calendar)
    call_command("export", str(tmp_path / "backup.zip"), "--user", str(learner))

    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        shown = [str(backup.read(name)) for name in backup.namelist()]
    shown += [web.get(url).text for url in ("/calendars/", f"/calendars/{calendar.pk}/")]
    shown += [api.get("/api/calendars/").text, str([*learner.jobs.values()]), caplog.text]
    assert not [text for text in shown if "zqxtoken" in text]

    import_now(learner=stranger, path=tmp_path / "backup.zip")
    jobs.run_waiting()
    assert stranger.events.get(label=True).title == "Dentist"
    assert "Enter this one again" in stranger.calendars.get().problem
    feed.status = 200
    web.force_login(stranger.user)
    web.post("/calendars/subscribe/", {"address": feed.address})
    jobs.run_waiting()
    assert (stranger.calendars.get().problem, stranger.events.count()) == ("", 5)


def test_removing_a_calendar_removes_its_events_and_its_address(feed, subscribe, web):
    web.post(f"/calendars/{subscribe(feed.address).pk}/remove/")
    assert not Event.objects.exists()
    assert not Subscription.objects.exists()
