import pytest
from django.utils import timezone

from flashcards.days import to_ms
from flashcards.library.bin import bin_notes
from flashcards.memory import Grade
from flashcards.models import Deck, Review
from flashcards.study.memories import mind_of, recall_now
from flashcards.study.planning import plan_in_force
from flashcards.study.replanning import replan
from tests.factories import make_cards


def test_a_learner_with_no_answers_gets_zeros(stats):
    result = stats()

    assert (result["answers"], result["streak"], result["days"]) == (0, 0, [])
    assert result["recall"] is result["pass_rate"] is None


def test_cards_known_is_the_sum_of_their_recall_on_each_day(learner, answer, clock, stats):
    first, second = make_cards(learner, 2)
    answer(first, "2026-05-01T12:00")
    answer(second, "2026-05-03T12:00", Grade.HARD)
    model, cards = mind_of(learner).model, list(learner.cards.order_by("pk"))
    end_of_second_day, now = to_ms(clock("2026-05-03T04:00")), to_ms(clock("2026-05-05T12:00"))

    known = stats()["known"]

    assert [day["seen"] for day in known] == [1, 1, 2, 2, 2]
    assert known[1]["known"] == pytest.approx(recall_now(model, cards[0], end_of_second_day), 1e-3)
    assert known[-1]["known"] == pytest.approx(sum(recall_now(model, c, now) for c in cards), 1e-3)


def test_the_pass_rate_counts_reviews_but_not_first_looks_repeats_or_practice(
    learner, answer, stats
):
    first, second = make_cards(learner, 2)
    for card in (first, second):
        answer(card, "2026-05-01T12:00", Grade.AGAIN)
        answer(card, "2026-05-01T12:10")
    answer(first, "2026-05-02T12:00", Grade.AGAIN, kind=Review.Kind.PRACTICE)
    answer(first, "2026-05-03T12:00", Grade.HARD)
    answer(second, "2026-05-03T12:00", Grade.AGAIN)
    answer(second, "2026-05-03T12:10")

    result = stats()

    assert [span["reviews"] for span in result["passes"]] == [0, 0, 2]
    assert result["pass_rate"] == 0.5
    assert (result["answers"], result["new_cards"], result["streak"]) == (8, 2, 3)
    assert result["minutes"] == pytest.approx(0.8)


def test_a_period_leaves_out_earlier_work_but_not_what_it_taught(learner, answer, stats):
    old, recent = make_cards(learner, 2)
    answer(old, "2026-04-01T12:00")
    answer(recent, "2026-05-01T12:00")

    assert [stats(period=period)["answers"] for period in ("month", "quarter")] == [1, 2]
    assert stats(period="month")["known"][0]["seen"] == 1


def test_cards_rise_through_the_boxes_and_fall_back(learner, answer, stats):
    [card] = make_cards(learner, 1)
    answer(card, "2026-01-01T12:00", Grade.EASY)
    answer(card, "2026-02-20T12:00", Grade.EASY)
    answer(card, "2026-04-20T12:00", Grade.AGAIN)

    boxes = stats(period="year")["boxes"]

    [rose], [fell], [now] = (
        [box["box"] for box in boxes if box[column]]
        for column in ("moved_up", "fell_back", "cards")
    )
    assert rose < fell > now


def test_a_deck_or_tag_takes_in_all_below_it_and_nothing_else(learner, answer, stats):
    for deck, tag in [("A", "x::y"), ("A::B", "x::z"), ("AB", "xy")]:
        answer(make_cards(learner, 1, deck=deck, tags=[tag])[0], "2026-05-01T12:00")

    assert stats(deck=learner.decks.get(name="A").pk)["answers"] == 2
    assert [stats(tag=tag)["answers"] for tag in ("X", "x::y", "xy")] == [2, 1, 1]


def test_a_deleted_card_is_no_longer_known_but_its_work_still_counts(learner, answer, stats):
    [card] = make_cards(learner, 1)
    answer(card, "2026-05-01T12:00")
    bin_notes(learner=learner, note_ids=[card.note_id], now=timezone.now())

    assert (stats()["streak"], stats()["known"][-1]["seen"]) == (1, 0)


def test_the_weakest_tag_comes_first(learner, answer, stats):
    for tag, grade, count in [("easy", 3, 3), ("hard", 1, 3), ("rare", 1, 2)]:
        for card in make_cards(learner, count, tags=[tag]):
            answer(card, "2026-05-01T12:00")
            answer(card, "2026-05-04T12:00", grade)

    ranked = [(tag["name"], tag["cards"], tag["pass_rate"]) for tag in stats()["weakest_tags"]]

    assert ranked == [("hard", 3, 0), ("easy", 3, 1)]


def test_the_forecast_and_expected_pass_rate_are_the_plans(learner, answer, stats):
    answer(make_cards(learner, 5)[0], "2026-05-01T12:00")
    replan(learner=learner, now=timezone.now())
    plan = plan_in_force(learner, learner.calendar.today(timezone.now())).plan

    result = stats()

    assert result["forecast_is_planned"]
    assert [day["minutes"] for day in result["forecast"]] == plan.forecast_minutes[:28].tolist()
    assert {day["budget"] for day in result["forecast"]} == {learner.minutes_per_day}
    assert result["expected_pass_rate"] == plan.pass_rate


def test_a_deck_is_measured_by_its_own_target_and_due_dates(learner, answer, stats):
    [card] = make_cards(learner, 1, deck="A::B")
    Deck.objects.filter(name="A").update(recall_target=0.85)
    answer(card, "2026-05-01T12:00", Grade.AGAIN)

    result = stats(deck=card.deck_id)

    assert result["recall_target"] == 0.85
    assert result["expected_pass_rate"] < stats()["expected_pass_rate"]
    assert [day["date"] for day in result["forecast"] if day["minutes"]] == ["2026-05-01"]


def test_anothers_study_is_out_of_reach(learner, stranger, answer, client, api):
    [card] = make_cards(learner, 1, deck="Diary", tags=["private"])
    answer(card, "2026-05-01T12:00")
    client.force_login(stranger.user)

    for path in ("/stats/", "/api/stats/"):
        assert client.get(path, {"deck": card.deck_id}).status_code == 404
        assert client.get(path, {"tag": "private"}).status_code == 404
    assert client.get(f"/cards/{card.pk}/").status_code == 404
    assert client.get("/api/stats/").json()["answers"] == 0
    assert "Diary" not in client.get("/stats/choices/").text


@pytest.mark.parametrize(
    "query", ["deck=x", f"deck={10**30}", "period=never", "tag=%00", "deck=1&tag=a"]
)
def test_a_bad_address_is_refused(web, query):
    for path in ("/stats/", "/api/stats/"):
        assert web.get(f"{path}?{query}").status_code in (400, 404, 409)
