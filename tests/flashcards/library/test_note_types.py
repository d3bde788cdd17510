import pytest
from django.utils import timezone

from flashcards.errors import Refused
from flashcards.library import note_types
from flashcards.library.bin import bin_notes, restore
from flashcards.library.display import card_payloads
from flashcards.library.note_types import FieldPlan
from tests.factories import make_note


def change(use_case, note, **arguments):
    return use_case(learner=note.owner, note_type=note.note_type, now=timezone.now(), **arguments)


def save_template(note, ordinal, front, back=""):
    parts = {"ordinal": ordinal, "name": "New", "front": front, "back": back, "css": ""}
    return change(note_types.save_template, note, **parts)


def fronts(learner):
    cards = learner.cards.order_by("note", "ordinal")
    return [card["question"]["html"] for card in card_payloads(learner=learner, cards=cards)]


def test_cards_read_the_same_after_fields_are_renamed_moved_and_added(learner):
    note = make_note(learner, "one", "two", stock="reversed")
    binned = make_note(learner, "three", "four", stock="reversed")
    deletion = bin_notes(learner=learner, note_ids=[binned.pk], now=timezone.now())
    plans = [FieldPlan("Example"), FieldPlan("Front", origin=1), FieldPlan("Back", origin=0)]

    change(note_types.set_fields, note, plans=plans, sort_field=1)
    restore(learner=learner, deletion_id=deletion.pk, now=timezone.now())

    assert fronts(learner) == ["one", "two", "three", "four"]
    note.refresh_from_db()
    assert (note.fields, note.sort_text) == (["", "two", "one"], "two")


def test_a_field_added_at_the_end_starts_empty(learner):
    plans = [FieldPlan("Front", 0), FieldPlan("Back", 1), FieldPlan("Sound")]

    change(note_types.set_fields, make_note(learner, "a", "b"), plans=plans, sort_field=0)

    assert learner.notes.get().fields == ["a", "b", ""]


@pytest.mark.parametrize(
    "plans",
    [
        [FieldPlan("Front", 0)],
        [FieldPlan("Same", 0), FieldPlan("same", 1)],
        [FieldPlan("a:b", 0), FieldPlan("Back", 1)],
        [FieldPlan("Tags", 0), FieldPlan("Back", 1)],
        [FieldPlan("Front", 0), FieldPlan("Back", 7)],
        [],
    ],
)
def test_a_change_of_fields_that_would_break_cards_is_refused(learner, plans):
    note = make_note(learner, "a", "b")

    with pytest.raises(Refused):
        change(note_types.set_fields, note, plans=plans, sort_field=0)
    assert learner.notes.get().fields == ["a", "b"]


def test_a_new_template_adds_a_card_to_each_note_that_fills_it(learner):
    note = make_note(learner, "a", "b")
    make_note(learner, "c", "")

    assert save_template(note, 1, "{{Back}}") == 1
    assert fronts(learner) == ["a", "b", "c"]


@pytest.mark.parametrize("front", ["{{Nope}}", "{{#Back}}{{Back}}", "only words", "{{Front}}"])
def test_a_broken_or_repeated_template_is_refused(learner, front):
    with pytest.raises(Refused):
        save_template(make_note(learner), 1, front)
    assert len(learner.note_types.get().templates) == 1


def test_removing_a_template_bins_its_cards_and_keeps_the_others(learner):
    note = make_note(learner, "a", "b", stock="reversed")
    kept = note.cards.get(ordinal=1)

    change(note_types.remove_template, note, ordinal=0)

    assert (learner.cards.get(), fronts(learner)) == (kept, ["b"])
    assert learner.deletions.get().card_set.count() == 1


def test_a_template_that_is_some_note_s_only_card_stays(learner):
    with pytest.raises(Refused, match="no other card"):
        change(note_types.remove_template, make_note(learner, "a", "", stock="reversed"), ordinal=0)
