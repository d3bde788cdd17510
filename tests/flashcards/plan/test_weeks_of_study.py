from collections import Counter
from datetime import date

import pytest
from django.utils import timezone

from flashcards import jobs, leitner
from flashcards.days import to_ms
from flashcards.models import ArrivalLimit, Deck, Phase
from flashcards.study.dates import remove_exam, save_days_off, save_exam
from flashcards.study.goals import DeckGoals, Goals, set_deck_goals, set_goals
from flashcards.study.limits import save_limit, site_limit
from flashcards.study.memories import mind_of, recall_now
from flashcards.study.outlook import exam_outlooks, progress, projected
from flashcards.study.workload import study_more


def due_dates(learner):
    dues = learner.cards.exclude(due_ms=None).values_list("due_ms", flat=True)
    return [date.fromordinal(learner.calendar.day_of(due)) for due in dues]


def mean_recall(learner, deck):
    model, now_ms = mind_of(learner).model, to_ms(timezone.now())
    recalls = [recall_now(model, card, now_ms) or 0 for card in deck.cards.all()]
    return sum(recalls) / len(recalls)


def set_deck(term, deck, **goals):
    set_deck_goals(learner=term.learner, deck_id=deck.pk, goals=DeckGoals(**goals))


def test_an_exam_is_met_and_then_its_deck_goes_back_to_normal(term, learner):
    term.give(5)
    biology = term.add(16, "Biology")
    set_deck(term, biology, priority=Deck.Priority.LOW)
    set_deck(term, term.add(300, "Spanish"), priority=Deck.Priority.HIGH)
    assert progress(term.wake(), [biology.pk]).finish > term.date(6)

    save_exam(learner=learner, deck=biology, day=term.date(6), now=timezone.now())
    days = [term.study(day) for day in range(3)]
    [promised] = exam_outlooks(term.wake(3))
    days += [term.study(day) for day in range(3, 6)]

    assert sum(day.new["Biology"] for day in days[:-1]) == 16
    assert sum(day.minutes for day in days) <= 6 * 5 * 1.2
    after = term.wake(6)
    assert mean_recall(learner, biology) == pytest.approx(promised.plan.recall, abs=0.04)
    assert mean_recall(learner, biology) > 0.93
    assert after.plan.exams == {}
    assert "exam" not in term.notices()
    later = [term.study(day) for day in (6, 7)]

    def share_of_biology(days):
        answers = [answer for day in days for answer in day.answers]
        return sum(answer.card.deck == biology for answer in answers) / len(answers)

    assert share_of_biology(later) < share_of_biology(days[-2:]) / 2
    assert sum(day.new["Spanish"] for day in later) > 0


def test_an_exam_that_does_not_fit_names_minutes_that_do(term, learner):
    term.give(3)
    exam = save_exam(learner=learner, deck=term.add(150), day=term.date(10), now=timezone.now())
    term.wake()
    needed = term.notices()["exam"].minutes
    assert needed > 3

    term.give(needed)
    assert term.wake().plan.exams[exam.pk].fits
    assert "exam" not in term.notices()


def test_the_plan_follows_an_exam_that_moves_or_goes(term, learner):
    term.give(5)
    deck, now = term.add(100), timezone.now()
    exam = save_exam(learner=learner, deck=deck, day=term.date(3), now=now)
    assert not term.wake().plan.exams[exam.pk].fits

    save_exam(learner=learner, exam_id=exam.pk, deck=deck, day=term.date(80), now=now)
    assert exam_outlooks(term.work())[0].plan is None
    assert term.wake().plan.exams[exam.pk].fits

    remove_exam(learner=learner, exam_id=exam.pk)
    assert term.wake().plan.exams == {}


def test_work_moves_around_days_off(term, learner):
    term.give(4)
    term.add(200)
    for day in range(2):
        term.study(day)
    off = {term.date(day) for day in range(3, 7)}
    assert off & set(due_dates(learner))

    save_days_off(learner=learner, first=min(off), last=max(off), now=timezone.now())
    before = term.study(2)

    assert not off & set(due_dates(learner))
    assert term.wake(4).cards == 0
    assert "Monday 14 January" in term.notices()["day_off"].text
    assert 0 < term.study(7).minutes <= 4 * 1.3
    assert before.minutes <= 4 * 1.3


def test_a_day_without_minutes_is_free_unless_the_learner_asks_for_more(term, learner):
    term.give([0, 20, 5, 5, 5, 5, 5])
    term.add(200)

    assert term.wake(0).cards == 0
    study_more(learner=learner, now=timezone.now())
    assert term.work().new > 0
    assert term.wake(1).minutes > 2 * term.wake(2).minutes > 0


def test_after_a_break_intake_pauses_until_the_promised_date(term, learner):
    term.add(300)
    term.give(18)
    term.study(0)
    term.give(4)

    back = term.wake(40)
    assert back.left.held_back > 0
    assert "caught up by" in term.notices()["behind"].text
    promised = back.plan.catch_up_day - back.day

    days = [term.study(40)]
    while min(due_dates(learner)) <= term.date(40):
        assert not days[-1].new
        assert len(days) <= promised + 1
        days.append(term.study(40 + len(days)))
    assert len(days) > promised / 3
    assert max(day.minutes for day in days) <= 4 * 1.3
    assert term.wake(40 + len(days)).left.held_back < back.left.held_back / 4


def test_too_few_minutes_lower_recall_and_name_enough(term):
    term.add(40)
    term.give(60)
    term.study(0)
    term.give([1, 0, 0, 0, 0, 0, 0], recall=0.97)
    assert term.wake(1).plan.mean_recall < 0.97

    term.give(term.notices()["gave_way"].minutes, recall=0.97)
    term.wake(1)
    assert "gave_way" not in term.notices()


def test_new_cards_are_shared_by_priority_and_subdecks_follow(term):
    term.give(10)
    for name in ("High::Below", "Low", "Paused"):
        term.add(100, name)
    for name, priority in {"High": 4, "Low": 1, "Paused": 0}.items():
        set_deck(term, term.learner.decks.get(name=name), priority=priority)

    new = term.study(0).new + term.study(1).new

    assert new["High::Below"] == pytest.approx(4 * new["Low"], abs=5)
    assert new["Low"] > 3
    assert new["Paused"] == 0


def test_a_deck_gets_one_share_however_many_subdecks_it_has(term):
    term.give(60)
    flat = term.add(400, "Flat")
    parts = [term.add(cards, f"Course::{n}").pk for n, cards in enumerate([300, 40, 30, 20, 10])]

    work = term.wake()

    assert work.left.new[flat.pk] == pytest.approx(work.new / 2, abs=3)
    assert abs((progress(work, parts).finish - progress(work, [flat.pk]).finish).days) <= 2


def test_a_cap_lowers_the_admins_limit_and_never_raises_it(term):
    term.give(10)
    for name, cap in {"Below": 2, "Above": 50}.items():
        deck = term.add(30, name)
        save_limit(limit=ArrivalLimit(deck=deck, new_per_day=4), now=timezone.now())
        set_deck(term, deck, most_new_per_day=cap)

    assert [term.study(day).new for day in range(2)] == [Counter(Below=2, Above=4)] * 2


def test_a_higher_target_and_a_longest_gap_bring_cards_back_sooner(term, learner):
    term.give(10, recall=0.8)
    term.add(6, "Loose")
    set_deck(term, term.add(6, "Tight"), recall_target=0.98)
    term.study(0)
    term.study(30)
    loose, tight = (learner.cards.filter(deck__name=name) for name in ("Loose", "Tight"))
    assert sum(card.due_ms for card in tight) < sum(card.due_ms for card in loose)
    assert max(due_dates(learner)) > term.date(38)

    set_goals(learner=learner, goals=Goals([10] * 7, 0.8, max_interval_days=7))
    term.wake(30)
    assert max(due_dates(learner)) <= term.date(37)


@pytest.mark.parametrize("level", ["site", "learner", "deck"])
@pytest.mark.parametrize("column", ["new_per_day", "being_learned"])
def test_a_limit_holds_from_the_next_card(term, learner, level, column):
    deck = term.add(30)
    term.answer(term.coming()[0])
    assert any(card.phase == Phase.NEW for card in term.coming())

    subject = {"learner": {"learner": learner}, "deck": {"deck": deck}}
    limit = ArrivalLimit(**subject[level]) if level in subject else site_limit()
    setattr(limit, column, 1)
    save_limit(limit=limit, now=timezone.now())

    assert not any(card.phase == Phase.NEW for card in term.coming())
    study_more(learner=learner, now=timezone.now())
    assert term.work().new == 0


def test_study_goes_on_and_the_pages_say_so_when_the_solver_fails(term, web, monkeypatch):
    term.give(5)
    term.add(100)
    term.study(0)
    made_on = term.wake(0).plan.day

    def fail(*arguments, **options):
        raise leitner.PlanningError

    with monkeypatch.context() as patch:
        patch.setattr("flashcards.leitner.planner.solve_policies", fail)
        assert term.study(1).minutes > 3
        jobs.run_waiting()
    assert term.work().plan.day == made_on
    web.force_login(term.learner.user)
    for page in ("/", "/plan/"):
        assert "study goes on with the last one" in web.get(page).text

    term.wake(2)
    assert "problem" not in term.notices()


def test_a_preview_shows_what_saving_then_gives(term):
    term.give(10)
    term.add(600)
    goals = Goals([30] * 7, 0.9, 3650)
    work = term.wake()

    foreseen = progress(projected(work, goals=goals), work.counts)
    set_goals(learner=term.learner, goals=goals)
    saved = progress(term.wake(), work.counts)

    assert foreseen.new_per_day > 2 * progress(work, work.counts).new_per_day
    assert foreseen.new_per_day == pytest.approx(saved.new_per_day, rel=0.1)
    assert abs((foreseen.finish - saved.finish).days) <= 1
