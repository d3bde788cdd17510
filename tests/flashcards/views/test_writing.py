import pytest
from django.urls import reverse

from flashcards.models import Note
from tests.factories import make_note

AS_SCRIPT = {"HX-Request": "true"}


def add(web, **changes):
    data = {"type": "basic", "deck": "New::Deck", "field-0": "a", "guid": "g"} | changes
    return web.post(reverse("add-note"), data, headers=AS_SCRIPT)


def test_opening_the_editor_stores_nothing(web, learner):
    assert web.get(reverse("add-note"), {"type": "cloze"}).status_code == 200
    assert not learner.note_types.exists()
    assert not learner.decks.exists()


def test_a_refused_note_says_why_and_leaves_no_deck_behind(web, learner):
    response = add(web, type="cloze")

    assert (response.status_code, b"Cloze" in response.content) == (409, True)
    assert not learner.decks.exists()


def test_a_note_corrected_after_a_lost_reply_is_still_one_note(web, learner):
    add(web)
    add(web, **{"field-0": "corrected"})

    assert learner.notes.get().fields == ["corrected", ""]


def test_the_editor_opens_on_the_type_and_deck_last_used(web):
    add(web, type="reversed")

    context = web.get(reverse("add-note")).context

    assert (context["type_key"], context["deck"]) == ("reversed", "New::Deck")


def test_an_edit_leaves_unsent_fields_byte_for_byte(web, learner):
    note = make_note(learner, tags=["kept"])
    imported = "<P CLASS=x>e\u0301\r\n<td>&#39;"
    Note.objects.update(content=f"{imported}\x1fold")

    web.post(reverse("edit-note", args=[note.pk]), {"field-1": "new"})

    assert (learner.notes.get().fields, note.tag_names) == ([imported, "new"], ["kept"])


def test_an_edit_made_before_the_fields_moved_is_refused(web, learner):
    url = reverse("edit-note", args=[make_note(learner, "a", "b").pk])

    response = web.post(url, {"layout": "Back:Front", "field-0": "x"}, headers=AS_SCRIPT)

    assert (response.status_code, learner.notes.get().fields) == (409, ["a", "b"])


def test_empty_cards_can_be_binned(web, learner):
    note = make_note(learner, "{{c1::a}} {{c2::b}}", stock="cloze")
    web.post(reverse("edit-note", args=[note.pk]), {"field-0": "{{c1::a}}"})

    web.post(reverse("delete-empty-cards", args=[note.pk]))

    assert learner.cards.get().ordinal == 0


def test_fields_are_renamed_moved_and_added_in_one_form(web, learner):
    note_type = make_note(learner, "a", "b").note_type
    url = reverse("note-type", args=[note_type.pk])
    form = {"version": 0, "name": "Words", "name-0": "Word", "up": 1, "added": "Sound", "sort": 0}

    web.post(url, form)
    web.post(url, form)  # Sent twice, it must not move the fields back.

    note_type.refresh_from_db()
    assert (note_type.name, note_type.field_names) == ("Words", ["Back", "Word", "Sound"])
    assert (learner.notes.get().fields, note_type.sort_field) == (["b", "a", ""], 1)


def test_a_broken_template_is_shown_again_with_its_fault(web, learner):
    url = reverse("edit-template", args=[make_note(learner).note_type_id, 1])

    page = web.post(url, {"name": "Two", "front": "{{Bakc}}"}).content.decode()

    assert "{{Bakc}}</textarea>" in page
    assert "no such field" in page


def test_a_deck_is_made_moved_merged_and_binned(web, learner):
    home = make_note(learner, deck="Words").cards.get().deck
    web.post(reverse("new-deck"), {"name": "Spanish"})
    spanish = learner.decks.get(name="Spanish")

    web.post(reverse("edit-deck", args=[home.pk]), {"name": "Verbs", "parent": spanish.pk})
    assert learner.cards.get().deck.name == "Spanish::Verbs"
    web.post(reverse("merge-deck", args=[home.pk]), {"into": spanish.pk})
    assert learner.cards.get().deck == learner.decks.get() == spanish
    web.post(reverse("delete-deck", args=[spanish.pk]))

    assert (learner.cards.count(), learner.all_cards.count()) == (0, 1)


@pytest.mark.parametrize(("new", "tags"), [("c", ["c::b"]), ("two words", ["a::b"])])
def test_a_parent_tag_can_be_renamed(web, learner, new, tags):
    note = make_note(learner, tags=["a::b"])

    web.post(reverse("edit-tag"), {"new": new}, query_params={"name": "a"})

    assert note.tag_names == tags
