from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from django.forms import model_to_dict
from django.urls import reverse
from django.utils import timezone

from flashcards import jobs
from flashcards.library.bin import bin_notes, restore
from flashcards.memory import Grade
from flashcards.models import Card, Phase, Review
from flashcards.study.log import rebuild_cards, reset_cards, set_due_days, undo_entries
from tests.factories import make_cards, make_note

MORNING = datetime(2030, 3, 4, 9, tzinfo=UTC)


@pytest.fixture(autouse=True)
def clock(time_machine):
    time_machine.move_to(MORNING)
    return time_machine


@pytest.fixture
def card(learner):
    return make_note(learner).cards.get()


def answer(api, card, grade, **extra):
    body = {"answer_id": uuid4(), "card": card.pk, "grade": grade, "duration_ms": 5000, **extra}
    response = api.post(reverse("api-answers"), body)
    assert response.status_code == 201
    card.refresh_from_db()
    return response.json()


def undo(api, given):
    return api.post(reverse("api-undo", args=[given["answer_id"]]))


def state(card):
    card = Card.objects.get(pk=card.pk)
    return {**model_to_dict(card), "memory": bytes(card.memory or b"")}


def coming(api, **query):
    return api.get(reverse("api-next"), {"count": 200, **query}).json()["cards"]


def test_a_resent_answer_counts_once(api, card):
    answer_id = uuid4()
    replies = [answer(api, card, Grade.GOOD, answer_id=answer_id) for _ in range(2)]
    assert replies[0] == replies[1]
    assert (card.reps, card.log.count()) == (1, 1)


@pytest.mark.parametrize("grade", list(Grade))
def test_a_card_gets_the_interval_that_its_button_showed(api, learner, card, clock, grade):
    answer(api, card, Grade.EASY)
    clock.shift(timedelta(days=40))
    jobs.run_waiting()
    shown = coming(api)[0]["outcomes"][grade - 1]

    answer(api, card, grade)

    calendar = learner.calendar
    assert calendar.day_of(card.due_ms) - calendar.today(timezone.now()) == shown["days"]
    assert card.phase == shown["phase"]


def test_undo_puts_everything_back_and_only_adds_to_the_log(api, card, clock):
    states, given = [], []
    for grade in (Grade.GOOD, Grade.GOOD, Grade.AGAIN):
        states.append(state(card))
        given.append(answer(api, card, grade))
        clock.shift(timedelta(days=2))

    for earlier in reversed(states):
        last = given.pop()
        assert [undo(api, last).status_code for _ in range(2)] == [200, 200]
        assert state(card) == earlier
    assert card.log.count() == 6


def test_an_undone_answer_stays_undone_when_it_is_resent(api, card):
    given = answer(api, card, Grade.GOOD)
    undo(api, given)
    answer(api, card, Grade.GOOD, answer_id=given["answer_id"])
    assert card.phase == Phase.NEW


def test_a_late_answer_takes_its_place_in_history(api, learner, clock):
    in_order, late = make_cards(learner, 2)
    answer(api, in_order, Grade.AGAIN)
    clock.shift(timedelta(hours=3))
    answer(api, in_order, Grade.EASY)
    due = answer(api, late, Grade.EASY)["due"]

    answer(api, late, Grade.AGAIN, answered_at=MORNING)

    assert api.get(reverse("api-card", args=[late.pk])).json()["due"] == due
    assert late.reps == 2
    assert late.strength == pytest.approx(in_order.strength, rel=0.05)


def test_an_offline_answer_overrides_what_the_planner_did_meanwhile(api, learner, card, clock):
    answer(api, card, Grade.EASY)
    clock.shift(timedelta(days=3))
    now = timezone.now()
    later = learner.calendar.today(now) + 20
    set_due_days(learner=learner, days={card.pk: later}, now=now, by_planner=True)

    answer(api, card, Grade.AGAIN, answered_at=now - timedelta(hours=1))
    rebuild_cards(learner=learner, card_ids=[card.pk])

    assert state(card)["phase"] == card.phase == Phase.RELEARNING


def test_an_answer_from_the_future_is_taken_as_now(api, card):
    given = answer(api, card, Grade.GOOD, answered_at=MORNING + timedelta(days=400))
    assert datetime.fromisoformat(given["time"]) <= timezone.now()


def test_a_card_in_the_bin_keeps_its_answer(api, learner, card):
    deletion = bin_notes(learner=learner, note_ids=[card.note_id], now=timezone.now())
    answer(api, card, Grade.EASY)
    restore(learner=learner, deletion_id=deletion.pk, now=timezone.now())
    assert learner.cards.get().reps == 1


def test_a_reset_can_be_undone(api, learner, card, clock):
    answer(api, card, Grade.EASY)
    before = state(card)
    clock.shift(60)

    entries = reset_cards(learner=learner, card_ids=[card.pk], now=timezone.now())
    assert (state(card)["phase"], state(card)["strength"]) == (Phase.NEW, None)
    undo_entries(learner=learner, entry_ids=entries, now=timezone.now())

    assert state(card)["due_ms"] == before["due_ms"]
    assert state(card)["strength"] == pytest.approx(before["strength"], rel=1e-3)


def test_a_forgotten_card_comes_back_within_the_sitting(api, learner, clock):
    forgotten, *_ = make_cards(learner, 10)
    answer(api, forgotten, Grade.AGAIN)
    shown = []
    while forgotten.pk not in shown:
        clock.shift(15)
        shown.append(coming(api)[0]["id"])
        answer(api, Card.objects.get(pk=shown[-1]), Grade.EASY)
    assert 3 < len(shown) < 9


def test_siblings_stay_apart(api, learner):
    for n in range(8):
        make_note(learner, f"word {n}", f"mot {n}", stock="reversed")
    notes = []
    while cards := coming(api, count=1):
        notes.append(cards[0]["note"])
        answer(api, Card.objects.get(pk=cards[0]["id"]), Grade.EASY)

    assert len(notes) == 16
    assert all(note not in notes[max(0, turn - 5) : turn] for turn, note in enumerate(notes))


def test_a_deck_or_a_search_narrows_the_queue(api, learner):
    inner = make_note(learner, "inner", deck="A::B").cards.get()
    other = make_note(learner, "100%", deck="AB").cards.get()

    in_deck = coming(api, deck=learner.decks.get(name="A").pk)

    assert [card["id"] for card in in_deck] == [inner.pk]
    assert [card["id"] for card in coming(api, search="100%")] == [other.pk]


@pytest.mark.parametrize("change", [{"suspended": True}, {"buried": True}])
def test_a_card_set_aside_leaves_the_queue(api, card, clock, change):
    api.patch(reverse("api-card", args=[card.pk]), change)
    assert coming(api) == []
    clock.shift(timedelta(days=1))
    assert len(coming(api)) == ("buried" in change)


def test_study_more_goes_on_when_the_minutes_are_spent(api, web, learner):
    learner.minutes_per_day = 1
    learner.save()
    first, *_ = make_cards(learner, 5)
    answer(api, first, Grade.EASY, duration_ms=60_000)
    assert coming(api) == []

    web.post(reverse("study-more"))

    assert len(coming(api)) == 4
    assert learner.reviews.get().kind == Review.Kind.ANSWER
