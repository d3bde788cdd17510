from datetime import date

import pytest
from django.utils import timezone

from flashcards.errors import Refused
from flashcards.library.bin import bin_deck, bin_tag, restore
from flashcards.library.decks import rename_deck
from flashcards.library.tags import rename_tag, tags_in_use
from flashcards.models import ArrivalLimit, Exam
from tests.factories import make_note


def homes(learner):
    return list(learner.cards.order_by("pk").values_list("deck__name", flat=True))


def rename(learner, old, new, **options):
    return rename_deck(learner=learner, deck=learner.decks.get(name=old), name=new, **options)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("A", "Z", ["Z", "Z::B", "Z::B::B", "AB"]),
        ("A", "a", ["a", "a::B", "a::B::B", "AB"]),
        ("A::B", "ab :: New", ["A", "AB::New", "AB::New::B", "AB"]),
        ("A::B", "A", ["A", "A", "A::B", "AB"]),
        ("A", "ab", ["AB", "AB::B", "AB::B::B", "AB"]),
    ],
)
def test_a_deck_takes_those_below_it_along(learner, stranger, old, new, expected):
    for name in ["A", "A::B", "A::B::B", "AB"]:
        make_note(learner, deck=name)
    make_note(stranger, deck="A::B")

    rename(learner, old, new, merge=True)

    assert (homes(learner), homes(stranger)) == (expected, ["A::B"])
    assert set(learner.all_decks.values_list("name", flat=True)) == set(expected)


@pytest.mark.parametrize("new", ["b", "A::Inside", " :: "])
def test_a_rename_never_merges_or_loops_by_accident(learner, new):
    make_note(learner, deck="A")
    make_note(learner, deck="B")

    with pytest.raises(Refused):
        rename(learner, "A", new)
    assert homes(learner) == ["A", "B"]


def test_a_merge_keeps_the_exam_and_the_admin_s_limit(learner):
    source = make_note(learner, deck="A").cards.get().deck
    make_note(learner, deck="B")
    Exam.objects.create(owner=learner, deck=source, date=date(2099, 1, 1))
    ArrivalLimit.objects.create(deck=source, new_per_day=1)

    merged = rename(learner, "A", "B", merge=True)

    assert Exam.objects.get().deck == ArrivalLimit.objects.get(deck__isnull=False).deck == merged


def test_the_name_of_a_deck_in_the_bin_is_free_and_its_cards_can_still_return(learner):
    binned = make_note(learner, deck="Old").cards.get().deck
    deletion = bin_deck(learner=learner, deck=binned, now=timezone.now())
    make_note(learner, deck="New")

    rename(learner, "New", "Old")
    assert homes(learner) == ["Old"]
    restore(learner=learner, deletion_id=deletion.pk, now=timezone.now())

    assert homes(learner) == ["Old", "Old"]


def test_tags_move_with_their_children_and_merge_only_when_asked(learner):
    both = make_note(learner, tags=["bio::cell", "science::cell", "biology"])
    one = make_note(learner, tags=["bio::gene"])
    change = {"learner": learner, "old": "bio", "new": "science", "now": timezone.now()}

    with pytest.raises(Refused):
        rename_tag(**change)
    rename_tag(merge=True, **change)

    assert (both.tag_names, one.tag_names) == (["biology", "science::cell"], ["science::gene"])


def test_a_deleted_tag_comes_back_from_the_bin(learner):
    note = make_note(learner, tags=["a", "a::b", "ab"])

    deletion = bin_tag(learner=learner, name="A", now=timezone.now())
    assert note.tag_names == [tag.name for tag in tags_in_use(learner)] == ["ab"]
    restore(learner=learner, deletion_id=deletion.pk, now=timezone.now())

    assert note.tag_names == ["a", "a::b", "ab"]
