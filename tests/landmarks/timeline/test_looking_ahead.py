from datetime import date

import pytest
from django.core.management import call_command
from django.utils import timezone

from flashcards import jobs
from flashcards.library.decks import ensure_deck
from flashcards.study import dates
from flashcards.study.planning import plan_in_force
from landmarks.calendars.own_events import remove_event, save_event
from landmarks.timeline.matching import DeckMatcher
from tests.factories import make_note
from tests.landmarks.events import ics, make_event, vevent

JULY = date(2025, 7, 10)
DECKS = [
    "GCSE Chemistry",
    "GCSE Chemistry::Organic",
    "Español",
    "Español::Verbos",
    "Japanese",
    "Japanese::N5",
    "Japanese::N4",
    "Bio 101",
    "Human anatomy",
    "日本史",
]


@pytest.mark.parametrize(
    ("title", "deck"),
    [
        ("Chemistry final", "GCSE Chemistry"),
        ("Organic chem exam, paper 2", "GCSE Chemistry::Organic"),
        ("Examen de espanol", "Español"),
        ("DELE B2", "Español"),
        ("JLPT N4", "Japanese::N4"),
        ("JLPT", "Japanese"),
        ("BIO101 midterm", "Bio 101"),
        ("Klausur Anatomie", "Human anatomy"),
        ("日本史の試験", "日本史"),
        ("GCSE Physics", None),
        ("Economics 101 exam", None),
        ("Final exam", None),
    ],
)
def test_an_exam_matches_the_deck_that_it_is_about(title, deck):
    best = DeckMatcher({at: name.split("::") for at, name in enumerate(DECKS)}).best(title)

    assert (None if best is None else DECKS[best]) == deck


@pytest.fixture
def spanish(learner):
    return make_note(learner, deck="Spanish").cards.get().deck


def add(learner, title, start=JULY, end=None, **more):
    return save_event(learner=learner, title=title, start=start, end=end, **more)


def offered(api):
    return [(o["title"], o["kind"], o["deck"]) for o in api.get("/api/offers/").json()["offers"]]


def test_only_coming_exams_and_trips_are_offered(learner, api, spanish):
    for title in "Spanish exam", "Spanish quiz", "Final exam", "Eye exam", "Pub quiz", "Lunch":
        add(learner, title)
    for title in "Revise for Spanish exam", "Book flights", "Spanish contest":
        add(learner, title)
    add(learner, "Spanish exam", date(2025, 6, 1))
    add(learner, "Trip to Rome", date(2025, 8, 1), date(2025, 8, 5))
    add(learner, "PyCon", date(2025, 9, 1), date(2025, 9, 3), location="Prague")
    make_event(learner, "Summer holiday", JULY, kind="holiday", subject="trip")

    assert offered(api) == [
        ("Spanish exam", "exam", spanish.pk),
        ("Spanish quiz", "exam", spanish.pk),
        ("Final exam", "exam", None),
        ("Trip to Rome", "trip", None),
        ("PyCon", "trip", None),
    ]


def test_one_tap_sets_the_exam_and_the_plan_follows_the_event(learner, web, api, spanish):
    event = add(learner, "Spanish exam")
    assert "/timeline/offers/" in web.get("/plan/").text
    assert "Have Spanish ready" in web.get("/timeline/offers/next/").text

    for _ in range(2):
        web.post(f"/timeline/offers/{event.pk}/accept/")
    add(learner, "Spanish oral exam", date(2025, 7, 20), event_id=event.pk)
    jobs.run_waiting(owner=learner)

    exam = learner.exams.get()
    assert (exam.deck, exam.date, exam.title) == (spanish, date(2025, 7, 20), "Spanish oral exam")
    plan = plan_in_force(learner, learner.calendar.today(timezone.now())).plan
    assert [planned.day for planned in plan.exams.values()] == [exam.date.toordinal()]
    assert offered(api) == []


def test_days_off_follow_a_trip_even_into_the_past(learner, api):
    event = add(learner, "Trip to Rome", JULY, date(2025, 7, 14))
    api.post(f"/api/offers/{event.pk}/accept/")

    for span in (date(2025, 8, 1), date(2025, 8, 9)), (date(2025, 5, 1), date(2025, 5, 2)):
        add(learner, "Trip to Rome", *span, event_id=event.pk)
        assert learner.days_off.values_list("first", "last").get() == span


def test_a_change_by_hand_stands_until_the_event_moves(learner, api, spanish):
    event = add(learner, "Spanish exam")
    exam_id = api.post(f"/api/offers/{event.pk}/accept/").json()["exam"]
    api.patch(f"/api/exams/{exam_id}/", {"date": "2025-07-08", "title": "Mine"})

    add(learner, "Spanish exam, room 4", event_id=event.pk)
    assert learner.exams.values_list("date", "title").get() == (date(2025, 7, 8), "Mine")
    add(learner, "Spanish exam, room 4", date(2025, 7, 30), event_id=event.pk)
    assert learner.exams.values_list("date", "title").get() == (date(2025, 7, 30), "Mine")


@pytest.mark.parametrize(("answer", "exams_left"), [({}, 1), ({"remove": ""}, 0)])
def test_a_cancelled_exam_stays_until_the_learner_says(learner, web, spanish, answer, exams_left):
    event = add(learner, "Spanish exam")
    web.post(f"/timeline/offers/{event.pk}/accept/")

    remove_event(learner=learner, event_id=event.pk)

    assert "no longer in your calendar" in web.get("/timeline/offers/next/").text
    web.post(f"/timeline/decisions/{learner.decisions.get().pk}/", answer)
    assert learner.exams.count() == exams_left
    assert not web.get("/timeline/offers/").text.strip()


def test_a_move_that_the_plan_refuses_is_reported_and_still_saved(learner, api, spanish):
    event = add(learner, "Spanish exam")
    api.post(f"/api/offers/{event.pk}/accept/")

    moved = add(learner, "Spanish exam", date(2045, 7, 10), event_id=event.pk)

    assert moved.first_day == date(2045, 7, 10).toordinal()
    assert [lost["title"] for lost in api.get("/api/offers/").json()["lost"]] == ["Spanish exam"]


def test_an_exam_with_no_matching_deck_needs_one_chosen(learner, api, spanish):
    event = add(learner, "Final exam")
    url = f"/api/offers/{event.pk}/accept/"

    assert api.post(url).status_code == 409
    assert api.post(url, {"deck": spanish.pk}).status_code == 200
    assert learner.exams.get().deck == spanish


def test_nothing_is_offered_twice(learner, api):
    deck = ensure_deck(learner=learner, name="Spanish")
    weekly = {"subject": "exam", "recurring": True, "series": "weekly"}
    first, _second = (
        make_event(learner, "Spanish exam", date(2025, 8, d), **weekly) for d in (1, 8)
    )
    for title in "Trip to Rome", "Trip to Rome", "Spanish exam":
        event = add(learner, title)
    dates.save_exam(learner=learner, day=JULY, deck=deck, now=timezone.now())
    assert [title for title, *_rest in offered(api)] == ["Trip to Rome", "Spanish exam"]

    for event_id in first.pk, event.pk - 1:
        api.post(f"/api/offers/{event_id}/decline/")

    assert offered(api) == []


def test_a_backup_keeps_pins_and_following(learner, stranger, api, spanish, tmp_path):
    event = add(learner, "Spanish exam")
    api.post(f"/api/offers/{event.pk}/accept/")
    api.post("/api/anchors/", {"deck": spanish.pk, "event": event.pk})
    path = tmp_path / "pins.zip"
    call_command("export", path, "--user", "owner")

    for _ in range(2):
        call_command("import", path, "--user", "stranger")
    anchor = stranger.anchors.get()
    add(stranger, "Spanish exam", date(2025, 7, 20), event_id=anchor.event_id)

    assert stranger.exams.values_list("deck", "date").get() == (anchor.deck_id, date(2025, 7, 20))
    assert learner.exams.get().date == JULY


def test_the_plan_follows_a_calendar_file_that_is_uploaded_again(learner, api, spanish, tmp_path):
    def upload(day):
        path = tmp_path / "term.ics"
        path.write_bytes(ics(vevent("exam", "Examen: Spanish", f":{day}T090000Z")))
        call_command("import", path, "--user", "owner")

    upload("20250710")
    api.post(f"/api/offers/{learner.events.get().pk}/accept/")
    upload("20250717")

    assert learner.exams.get().date == date(2025, 7, 17)


def test_an_exam_on_many_decks_alike_is_matched_to_none_of_them():
    parts = {1: ["Chem bonding"], 2: ["Chem rates"]}

    assert DeckMatcher(parts).best("Chem exam") is None
    assert DeckMatcher(parts).best("Chem exam: rates") == 2
    assert DeckMatcher({**parts, 3: ["Chem"]}).best("Chem exam") == 3
