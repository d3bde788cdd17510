import json
import zipfile
from contextlib import suppress
from datetime import UTC, date
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given, settings
from hypothesis import strategies as st

from flashcards import jobs
from flashcards.exchange.problems import UnreadableFile
from landmarks.reading.occurrences import read_in_steps
from landmarks.reading.outline import outline_of
from tests.landmarks.events import ics, vevent

TRIP = vevent("trip", "Fête à Zürich, déjà réservée", ";VALUE=DATE:20240301", "DTEND:20240305")
WEEKLY = vevent(
    "weekly",
    "Standup",
    ";TZID=Europe/Berlin:20240318T090000",
    "DURATION:PT15M",
    "RRULE:FREQ=WEEKLY;COUNT=4",
    "EXDATE;TZID=Europe/Berlin:20240325T090000",
)


def zone(name, offset):
    body = ["DTSTART:16010101T000000", f"TZOFFSETFROM:{offset}", f"TZOFFSETTO:{offset}"]
    lines = [f"TZID:{name}", "BEGIN:STANDARD", *body, "END:STANDARD"]
    return "\r\n".join(["BEGIN:VTIMEZONE", *lines, "END:VTIMEZONE"])


def starts(events):
    return [event["start"][:16] for event in events]


def notices(job):
    return " ".join(notice["reason"] for notice in job.result["notices"])


def test_real_exports_give_their_expected_occurrences(shared, learner, upload, listed):
    folder = shared / "data/calendars"
    for name, expected in json.loads((folder / "expected.json").read_text())["files"].items():
        assert upload((folder / name).read_bytes(), name).state == "done", name
        events = listed(expected["window_start"][:10], expected["window_end"][:10])
        assert len(events) == expected["occurrences"] - expected["cancelled"], name
        assert all(0 < event["memorability"] < 1 for event in events), name
        learner.calendars.all().delete()


def test_one_learners_time_zone_never_shifts_anothers_events(upload, listed, stranger):
    event = vevent("a", "Exam", ";TZID=Customized Time Zone:20240601T120000")
    upload(ics(zone("Customized Time Zone", "+0900"), event), into=stranger)
    upload(ics(event, zone("Customized Time Zone", "-0500")))
    undefined = upload(ics(event.replace("UID:a", "UID:b")))

    assert starts(listed(of=stranger)) == ["2024-06-01T03:00"]
    assert starts(listed()) == ["2024-06-01T12:00", "2024-06-01T17:00"]
    assert "your own time zone" in notices(undefined)


@pytest.mark.parametrize(
    "name",
    [
        "Europe/Berlin",
        "W. Europe Standard Time",
        "/mozilla.org/20050126_1/Europe/Berlin",
        "(UTC+02:00) Athens, Bucharest",
    ],
)
def test_a_zone_is_known_by_any_of_its_names(upload, listed, name):
    defined = zone(name, "+0200" if "UTC" in name else "+5328")
    upload(ics(defined, vevent("a", "Exam", f";TZID={name}:20240601T120000")))
    assert starts(listed()) == ["2024-06-01T10:00"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\r\n", "\r").encode(),
        lambda text: ("\n" + text.replace("\r\n", " \n\n")).encode(),
        lambda text: text.encode().replace(b"\xc3\xbc", b"\xc3\r\n\t\xbc"),
        lambda text: text.replace("SUMMARY", "a stray line\r\nsummary").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(upload, listed, save):
    upload(save(ics(TRIP, WEEKLY).decode()), "download")
    events = listed()
    assert events[0]["title"] == "Fête à Zürich, déjà réservée"
    expected = ["2024-03-01T00:00", "2024-03-18T08:00", "2024-04-01T07:00", "2024-04-08T07:00"]
    assert starts(events) == expected


def test_a_span_holds_what_overlaps_it_and_leaves_out_its_last_day(upload, listed):
    upload(ics(TRIP))
    spans = [("02-01", "03-01"), ("02-01", "03-02"), ("03-04", "03-05"), ("03-05", "04-01")]
    assert [len(listed(f"2024-{a}", f"2024-{b}")) for a, b in spans] == [0, 1, 1, 0]


def test_an_endless_rule_is_stored_for_a_few_years_and_listed_for_any(upload, listed, learner):
    upload(ics(vevent("b", "Birthday", ";VALUE=DATE:16040501", "RRULE:FREQ=YEARLY")))
    assert learner.events.count() < 200
    assert starts(listed("2300-01-01", "2302-01-01")) == ["2300-05-01T00:00", "2301-05-01T00:00"]


@pytest.mark.parametrize(
    ("rule", "count"),
    [
        ("FREQ=SECONDLY", 5000),
        ("FREQ=HOURLY;BYSETPOS=2", 1),
        ("FREQ=DAILY;INTERVAL=0", 1),
        ("X", 1),
    ],
)
def test_a_wild_rule_is_cut_short_and_spares_the_other_events(upload, learner, rule, count):
    job = upload(ics(vevent("a", "Wild", ":20240101T000000Z", f"RRULE:{rule}"), TRIP))
    assert learner.events.count() == count + 1
    assert "Kept only the first" in notices(job)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<html>Sign in</html>", "not a calendar"),
        (ics(TRIP, WEEKLY)[:-40], "cut short"),
        (ics(), "no events"),
        (ics(vevent("a", "Exam", ":soon")), "date that can be read"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(upload, learner, content, cause):
    assert cause in upload(content).message
    assert not learner.calendars.exists()


def test_googles_zip_goes_through_the_import_page(web, learner):
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("Takeout/a.ics", ics("X-WR-CALNAME:Home", TRIP))
        archive.writestr("Takeout/Work.ics", ics(WEEKLY))
        archive.writestr("Takeout/broken.ics", "nothing")
        archive.writestr("__MACOSX/._a.ics", "nothing")
    sent = web.post("/import/", {"file": SimpleUploadedFile("me.ical.zip", packed.getvalue())})
    jobs.run_waiting()

    page = web.get(sent["Location"]).text
    assert "Go to your calendars" in page
    assert "broken.ics" in page
    assert "._a.ics" not in page
    assert {c.name: c.events.count() for c in learner.calendars.all()} == {"Home": 1, "Work": 3}


def test_a_newer_export_updates_its_calendar_and_no_other(upload, learner):
    upload(ics("X-WR-CALNAME:Calendar", TRIP))
    upload(ics("X-WR-CALNAME:Calendar", WEEKLY))
    trip = learner.events.get(recurring=False)
    upload(ics("X-WR-CALNAME:Calendar", TRIP.replace("20240301", "20240302")), "calendar (1).ics")

    assert (learner.calendars.count(), learner.events.count()) == (2, 4)
    assert learner.events.get(pk=trip.pk).dates[0] == date(2024, 3, 2)


def test_an_event_in_two_calendars_is_one_landmark(upload, learner):
    upload(ics("X-WR-CALNAME:Mine", TRIP))
    upload(ics("X-WR-CALNAME:Family", TRIP))
    assert [event.is_landmark for event in learner.events.order_by("pk")] == [True, False]


def test_whole_days_keep_their_dates_when_the_learner_moves(upload, listed, learner, api):
    upload(ics(TRIP, vevent("late", "Late", ":20240601T230000Z")))
    api.post("/api/events/", {"title": "By hand", "start": "2024-07-01"})
    learner.time_zone = "Pacific/Auckland"
    learner.save()
    jobs.run_waiting()

    assert [event["start"] for event in listed()] == [
        "2024-03-01T00:00:00+13:00",
        "2024-06-02T11:00:00+12:00",
        "2024-07-01T00:00:00+12:00",
    ]


LINES = [
    *ics(zone("Own", "+0100"), TRIP, WEEKLY).decode().splitlines(),
    *("DTSTART:00010101T000000Z", "DTEND:99991231T235959Z", "DURATION:-P99999999W", "SEQUENCE:x"),
    *("RECURRENCE-ID;RANGE=THISANDFUTURE:20240401T070000Z", "RDATE:20240101T000000Z/PT1H"),
    *("DTSTART;TZID=Own:20240101T000000", "DTSTART;TZID=a:b:c", 'ATTENDEE;CN="x:y', "RRULE:"),
    *("RRULE:FREQ=YEARLY;BYDAY=9MO;UNTIL=1", "STATUS:CANCELLED", "UID:weekly", "TZID:"),
]


@settings(max_examples=100)
@given(st.lists(st.tuples(st.integers(1, 25), st.sampled_from(LINES) | st.text()), max_size=8))
def test_any_damage_gives_sound_events_or_a_message(insertions):
    lines = ics(zone("Own", "+0100"), TRIP, WEEKLY).decode().splitlines()
    for place, line in insertions:
        lines.insert(place, line)
    with suppress(UnreadableFile):
        steps = read_in_steps(outline_of("\n".join(lines).encode()), UTC, date(2025, 1, 1))
        with pytest.raises(StopIteration) as end:
            next(steps)
        events = end.value.value.occurrences
        assert len({event.key for event in events}) == len(events)
        assert all(event.start <= event.end and "\0" not in event.title for event in events)
