from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from flashcards import jobs
from flashcards.actions import act_on_cards, actions, undo_change
from flashcards.actions.notes import tag_notes
from flashcards.actions.running import carry_on
from flashcards.errors import Refused
from flashcards.library import bin
from flashcards.library.cards import bury_cards, flag_cards, suspend_cards
from flashcards.library.notes import update_note
from flashcards.models import Change, Job
from flashcards.search.listing import chosen_ids
from flashcards.study.answering import answer_card
from tests.factories import make_cards, make_note

EACH_ACTION = {
    "move": ({"deck": "Other::Inner"}, "deck:Other", 5),
    "flag": ({"flag": 2}, "flag:2", 5),
    "suspend": ({}, "is:suspended", 5),
    "unsuspend": ({}, "is:suspended", 0),
    "bury": ({}, "is:buried", 5),
    "unbury": ({}, "is:buried", 0),
    "set-due": ({"days": "3-4"}, "is:review resched:1", 5),
    "reset": ({}, "is:new", 5),
    "reposition": ({"place": "at", "start": 50}, "prop:pos>=50", 3),
    "add-tags": ({"tags": "old fresh::one"}, "tag:fresh", 5),
    "remove-tags": ({"tags": "OL*"}, "tag:none", 5),
    "replace-tag": ({"old": "OLD", "new": "fresh"}, "tag:fresh -tag:old", 5),
    "replace": ({"find": "q", "replacement": "Why"}, "why", 5),
    "delete": ({}, "", 0),
}


def ids(learner, query=""):
    return chosen_ids(learner=learner, query=query, now=timezone.now())


def act(learner, action, query="", **arguments):
    chosen, now = ids(learner, query), timezone.now()
    return act_on_cards(
        learner=learner, action=action, card_ids=chosen, arguments=arguments, now=now
    )


def undo(change):
    return undo_change(learner=change.owner, change_id=change.pk, now=timezone.now())


def finish(change):
    for job in Job.objects.filter(kind="change"):
        jobs.run(job.pk)
    return Change.objects.get(pk=change.pk)


def state_of(learner):
    columns = ["pk", "deck__name", "flag", "suspended", "buried_until_ms", "position", "phase"]
    columns += ["due_ms", "reps", "note__content", "note__search_text", "note__tags__name"]
    return set(learner.cards.values_list(*columns))


@pytest.fixture
def small_steps(monkeypatch):
    monkeypatch.setattr("flashcards.actions.running.PAUSE_SECONDS", 0)
    for action in actions.values():
        monkeypatch.setattr(action, "step", 2)


@pytest.fixture
def cards(learner):
    made, now = make_cards(learner, 5, tags=["old"]), timezone.now()
    for card in made[:2]:
        answer_card(learner=learner, card_id=card.pk, answer_id=uuid4(), grade=4, now=now)
    flag_cards(learner=learner, card_ids=[made[1].pk], flag=5)
    suspend_cards(learner=learner, card_ids=[made[2].pk])
    bury_cards(learner=learner, card_ids=[made[3].pk], now=now)
    return made


@pytest.mark.parametrize("action", actions)
def test_each_action_works_in_steps_and_can_be_undone(
    learner, stranger, cards, small_steps, action
):
    arguments, query, expected = EACH_ACTION[action]
    make_cards(stranger, 1, tags=["old"])
    before, others = state_of(learner), state_of(stranger)

    change = finish(act(learner, action, **arguments))

    assert (change.state, len(ids(learner, query))) == ("done", expected)
    assert state_of(learner) != before
    assert finish(undo(change)).state == undo(change).state == "undone"
    assert (state_of(learner), state_of(stranger)) == (before, others)
    assert not learner.deletions.exists()


def test_a_small_change_is_done_without_the_worker(learner, cards):
    change = act(learner, "suspend")
    assert (change.state, change.count, change.job) == ("done", 4, None)


def test_a_change_carries_on_where_a_crash_left_it(learner, cards, small_steps):
    change = act(learner, "set-due", days="1")
    next(carry_on(change.job))

    assert finish(change).count == 5
    assert learner.reviews.filter(kind=4).count() == 5


def test_undo_stops_a_change_that_is_under_way(learner, cards, small_steps):
    before = state_of(learner)
    change = act(learner, "flag", flag=1)
    assert (change.working, len(ids(learner, "flag:1"))) == (True, 2)

    assert finish(undo(change)).state == "undone"
    assert state_of(learner) == before


def test_undo_keeps_what_was_changed_since(learner, cards):
    flagging, replacing = act(learner, "flag", flag=1), act(learner, "replace", find="Q")
    flag_cards(learner=learner, card_ids=[cards[0].pk], flag=7)
    update_note(learner=learner, note=cards[0].note, fields=["mine"], now=timezone.now())

    undo(flagging), undo(replacing)

    assert ids(learner, "flag:7 front:mine") == [cards[0].pk]
    assert len(ids(learner, "-flag:1 Q")) == 4


def test_a_move_can_be_undone_after_the_old_deck_is_gone(learner, cards):
    change = act(learner, "move", deck="Other")
    cards[0].deck.delete()

    undo(change)

    assert len(ids(learner, "deck:Deck")) == 5


def test_a_deletion_that_was_erased_cannot_be_undone(learner, cards):
    change = act(learner, "delete")
    bin.erase(learner=learner, now=timezone.now())
    with pytest.raises(Refused, match="no longer"):
        undo(change)


def test_repositioning_keeps_the_order_shown_and_siblings_together(learner):
    first = make_note(learner, "first")
    pair, last = make_note(learner, "pair", stock="reversed"), make_note(learner, "last")
    now = timezone.now()
    chosen = chosen_ids(learner=learner, query="-first", sort="-added", now=now)

    act_on_cards(
        learner=learner, action="reposition", card_ids=chosen, arguments={"place": "first"}, now=now
    )

    line = learner.cards.order_by("position").values_list("note", "position").distinct()
    assert [note for note, _position in line] == [last.pk, pair.pk, first.pk]


def test_due_dates_are_spread_evenly_or_set_to_a_date(learner):
    make_cards(learner, 4)
    act(learner, "set-due", days="2 - 1!")
    assert [len(ids(learner, f"prop:due={days}")) for days in (1, 2)] == [2, 2]

    day = (timezone.now() + timedelta(days=9)).date()
    act(learner, "set-due", days=str(day))
    assert {learner.calendar.day_of(card.due_ms) for card in learner.cards} == {day.toordinal()}


@pytest.mark.parametrize(
    ("action", "arguments"),
    [
        ("set-due", {"days": "soon"}),
        ("set-due", {"days": "2001-01-01"}),
        ("move", {"deck": "::"}),
        ("flag", {"flag": 8}),
        ("reposition", {"place": "at"}),
        ("replace", {"find": "(", "regex": True}),
        ("replace", {"find": "Q", "replacement": "$2", "regex": True}),
        ("replace", {"find": "Q", "field": "Nowhere"}),
    ],
)
def test_bad_arguments_change_nothing(learner, action, arguments):
    make_cards(learner, 1)
    before = state_of(learner)
    with pytest.raises(Refused):
        act(learner, action, **arguments)
    assert (state_of(learner), learner.changes.count()) == (before, 0)


@pytest.mark.parametrize(
    ("field", "arguments", "expected"),
    [
        ('<div class="a">div</div>', {"find": "div"}, '<div class="a">&lt;x&gt;</div>'),
        ("{{c1::c1}} [sound:c1.mp3]", {"find": "c1"}, "{{c1::&lt;x&gt;}} [sound:c1.mp3]"),
        ("R&amp;D&nbsp;team", {"find": "r&d team"}, "&lt;x&gt;"),
        ("Ёж ёж", {"find": "ёж", "match_case": True}, "Ёж &lt;x&gt;"),
        ("a.b axb", {"find": "a.b", "replacement": r"$1\1"}, r"$1\1 axb"),
        ("1-2", {"find": r"(\d)-(\d)", "replacement": r"$2\1$$", "regex": True}, "21$"),
        ("a<br>b", {"find": "<br>", "replacement": "<hr>", "markup": True}, "a<hr>b"),
        ("back", {"find": "back", "field": "BACK"}, "back"),
    ],
)
def test_replacing_leaves_markup_alone_unless_asked(learner, field, arguments, expected):
    note = make_note(learner, field)
    act(learner, "replace", **{"replacement": "<x>", **arguments})
    note.refresh_from_db()
    assert note.fields[0] == expected


def test_replacing_adds_the_cards_of_new_gaps_and_undo_takes_them_back(learner):
    make_note(learner, "{{c1::Lima}} is in Peru", stock="cloze")
    change = act(learner, "replace", find="Peru", replacement="{{c2::Peru}}")
    assert learner.cards.count() == 2
    undo(change)
    assert learner.cards.count() == 1


def test_a_replacement_that_runs_away_is_stopped(learner, monkeypatch):
    monkeypatch.setattr("flashcards.actions.replacing.SECONDS_PER_STEP", 0.1)
    make_note(learner, "a" * 600 + "!")
    with pytest.raises(Refused, match="too long to match"):
        act(learner, "replace", find="^(a|aa)+$", regex=True)
    with pytest.raises(Refused, match="far too long"):
        act(learner, "replace", find="a", replacement="b" * 1000)


def test_notes_can_each_be_given_their_own_tags(learner, stranger):
    one, two, foreign = make_note(learner), make_note(learner, tags=["b"]), make_note(stranger)
    tags = {one.pk: ["a_1"], two.pk: ["ab1", "b"], foreign.pk: ["a"]}

    change = tag_notes(learner=learner, tags=tags, now=timezone.now())

    assert [note.tag_names for note in (one, two, foreign)] == [["a_1"], ["ab1", "b"], []]
    undo(change)
    assert [note.tag_names for note in (one, two)] == [[], ["b"]]


def test_a_large_deletion_comes_back_from_the_bin_in_steps(api, learner, cards, small_steps):
    change = finish(act(learner, "delete"))
    deletion = learner.deletions.get()
    assert deletion.label == "Q0 and 4 more notes"

    assert api.post(f"/api/bin/{deletion.pk}/restore/").status_code == 202

    assert (finish(change).state, learner.cards.count()) == ("undone", 5)
