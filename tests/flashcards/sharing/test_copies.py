"""A subscriber's copy follows its author and stays their own."""

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cairn.accounts.leaving import close_account
from flashcards import jobs
from flashcards.library import note_types
from flashcards.library.bin import bin_deck, bin_notes, restore
from flashcards.library.cards import move_cards
from flashcards.library.decks import ensure_deck, rename_deck
from flashcards.library.display import card_payloads
from flashcards.library.media import add_media
from flashcards.library.note_types import FieldPlan
from flashcards.library.notes import change_note_type, update_note
from flashcards.models import Job
from flashcards.sharing.publishing import publish, withdraw
from flashcards.sharing.subscribing import unsubscribe
from tests.conftest import make_learner
from tests.factories import make_note
from tests.sharing import settle, share, take

WORDS = [("uno", "one"), ("dos", "two")]


@pytest.fixture
def publication(author):
    return share(author, "Spanish", WORDS)


@pytest.fixture
def copy(learner, publication):
    return take(learner, publication)


def as_(who):
    return {"learner": who, "now": timezone.now()}


def delete(who, front):
    deletion = bin_notes(**as_(who), note_ids=[who.notes.get(sort_text=front).pk])
    settle()
    return deletion


def shown(who, front):
    who.refresh_from_db()
    cards = who.cards.filter(note__sort_text=front).order_by("ordinal")
    return card_payloads(learner=who, cards=cards)


def set_template(who, note_type, ordinal, front, back="{{FrontSide}}", css=""):
    note_types.save_template(
        **as_(who), note_type=note_type, ordinal=ordinal, name="T", front=front, back=back, css=css
    )
    settle()


def test_a_copy_has_the_cards_in_order_but_none_of_the_authors_study(author, learner, answer):
    make_note(author, "uno", deck="Mine::Spanish::Numbers", tags=["number", "leech"])
    answer(author, "uno", 4)
    make_note(learner, "my own", deck="Spanish")

    take(learner, share(author, "Mine::Spanish", [("dos", "two")]))

    cards = learner.cards.order_by("position")
    assert [(str(c.note), c.deck.name, c.note.tag_names, c.reps) for c in cards] == [
        ("my own", "Spanish", [], 0),
        ("uno", "Spanish (2)::Numbers", ["number"], 0),
        ("dos", "Spanish (2)", [], 0),
    ]
    assert not learner.log.exists()


def test_changes_arrive_and_progress_stays(author, learner, copy, edit, answer, notes_of):
    before = answer(learner, "uno", 3, 3)

    make_note(author, "tres", "three", deck="Spanish")
    edit(author, "uno", "uno", "ONE")

    assert notes_of(learner) == [["dos", "two"], ["tres", "three"], ["uno", "ONE"]]
    after = learner.cards.get(pk=before.pk)
    assert (after.due_ms, after.memory, after.reps) == (before.due_ms, before.memory, 2)


def test_their_edits_and_tags_are_kept_field_by_field(author, learner, copy, edit, web):
    edit(author, "uno", tags=["first"])
    edit(learner, "uno", None, "my hint", tags=["mine"])

    edit(author, "uno", "uno!", "one!", tags=["first", "second"])

    note = learner.notes.get(sort_text="uno!")
    assert (note.fields, note.tag_names) == (["uno!", "my hint"], ["mine", "second"])
    assert b"Your own wording was kept in 1 note" in web.get(copy.deck.get_absolute_url()).content
    assert author.notes.get(sort_text="uno!").fields == ["uno!", "one!"]


@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from("aasdd"), st.integers(0, 1)), min_size=3, max_size=8))
def test_each_field_ends_as_its_owner_wrote_it_or_else_as_the_author_did(db, steps):
    name = str(timezone.now().timestamp())
    author, learner = make_learner(f"a{name}"), make_learner(f"s{name}")
    take(learner, share(author, notes=[("x", "y")]))
    theirs, own = ["x", "y"], {}

    for turn, (who, field) in enumerate(steps):
        fields = [f"{who}{turn}" if field == place else None for place in (0, 1)]
        if who == "d":
            # An edition that the copy falls behind.
            for job in author.jobs.filter(kind="publish", state="waiting"):
                jobs.run(job.pk)
            continue
        writer = author if who == "a" else learner
        update_note(**as_(writer), note=writer.notes.get(), fields=fields)
        (theirs if who == "a" else own)[field] = fields[field]
    settle()

    assert learner.notes.get().fields == [own.get(place, theirs[place]) for place in (0, 1)]


def test_a_deleted_note_goes_only_from_those_who_never_touched_it(
    author, learner, copy, answer, edit, notes_of
):
    share(author, "Spanish", [("tres", "three"), ("cuatro", "four")])
    answer(learner, "uno", 3)
    edit(learner, "dos", None, "mine")

    *_, last = (delete(author, front) for front in ("uno", "dos", "tres"))
    assert notes_of(learner) == [["cuatro", "four"], ["dos", "mine"], ["uno", "one"]]

    restore(**as_(author), deletion_id=last.pk)
    settle()
    assert ["tres", "three"] in notes_of(learner)


def test_a_note_that_they_deleted_does_not_come_back(author, learner, copy, edit, notes_of):
    delete(learner, "uno")
    edit(author, "uno", "uno", "ONE")
    assert notes_of(learner) == [["dos", "two"]]


def test_a_new_cloze_makes_a_new_card(author, learner, edit):
    note = make_note(author, "{{c1::a}} b", "", stock="cloze")
    take(learner, share(author, notes=()))
    first = learner.cards.get()

    edit(author, note.sort_text, "{{c1::a}} {{c2::b}}")

    learner.refresh_from_db()
    assert [(c.pk == first.pk, c.ordinal) for c in learner.cards.order_by("pk")] == [
        (True, 0),
        (False, 1),
    ]
    assert learner.notes.get().fields[0] == "{{c1::a}} {{c2::b}}"


def test_templates_follow_and_reach_none_of_the_subscribers_own_notes(author, learner, publication):
    make_note(learner, "private", deck="Own")
    take(learner, publication)
    note_type = author.note_types.get()

    set_template(author, note_type, 0, "{{Front}}<script>x</script>")
    set_template(author, note_type, 1, "Back: {{Back}}", css="b{color:red}")

    forward, backward = shown(learner, "uno")
    assert (forward["scripted"], backward["question"]["html"]) == (True, "Back: one")
    assert "red" in forward["css"]
    assert [card["scripted"] for card in shown(learner, "private")] == [False]


def test_either_side_may_rename_and_reorder_fields(author, learner, copy, edit):
    def arrange(who, *plans, sort_field):
        note_type = who.note_types.get()
        note_types.set_fields(**as_(who), note_type=note_type, plans=plans, sort_field=sort_field)

    arrange(learner, FieldPlan("Mine"), FieldPlan("Word", 0), FieldPlan("Back", 1), sort_field=1)
    edit(learner, "uno", "a note")
    arrange(author, FieldPlan("English", 1), FieldPlan("Front", 0), FieldPlan("Use"), sort_field=1)
    set_template(author, author.note_types.get(), 0, "{{Front}} {{Use}}", "{{English}}")
    edit(author, "uno", "ONE", None, "uno más")

    assert learner.note_types.get().field_names == ["Mine", "Word", "English", "Use"]
    assert learner.notes.get(sort_text="uno").fields == ["a note", "uno", "ONE", "uno más"]
    [card] = shown(learner, "uno")
    assert (card["question"]["html"], card["answer"]["html"]) == ("uno uno más", "ONE")


def test_a_template_that_they_changed_stays_theirs(author, learner, copy):
    set_template(learner, learner.note_types.get(), 0, "Mine {{Front}}")
    set_template(author, author.note_types.get(), 0, "Theirs {{Front}}")
    assert shown(learner, "uno")[0]["question"]["html"] == "Mine uno"


def test_a_removed_template_keeps_its_studied_cards_as_they_were(author, learner, copy, answer):
    note_type = author.note_types.get()
    set_template(author, note_type, 1, "Back: {{Back}}")
    answer(learner, "uno", 3)

    note_types.remove_template(**as_(author), note_type=note_type, ordinal=0)
    settle()

    assert [card["question"]["html"] for card in shown(learner, "uno")] == ["uno", "Back: one"]
    assert [card["question"]["html"] for card in shown(learner, "dos")] == ["Back: two"]


def test_a_note_follows_to_another_type(author, learner, copy):
    both_ways = note_types.stock_note_type(learner=author, stock="reversed")
    change_note_type(**as_(author), note=author.notes.get(sort_text="uno"), note_type=both_ways)
    settle()
    assert [card["question"]["html"] for card in shown(learner, "uno")] == ["uno", "one"]


def test_decks_follow_into_wherever_they_keep_their_copy(author, learner, copy):
    rename_deck(learner=learner, deck=copy.deck, name="Languages::ES")
    inner = ensure_deck(learner=author, name="Spanish::Small")
    move_cards(learner=author, card_ids=[author.cards.get(note__sort_text="uno").pk], deck=inner)
    settle()
    rename_deck(learner=author, deck=inner, name="Spanish::Low")
    share(author, "Spanish", [("tres", "three")])

    learner.refresh_from_db()
    assert {str(card.note): card.deck.name for card in learner.cards} == {
        "uno": "Languages::ES::Low",
        "dos": "Languages::ES",
        "tres": "Languages::ES",
    }
    assert learner.decks.count() == 3


def test_media_is_copied_and_replaces_none_of_theirs(author, learner, web, edit):
    add_media(learner=author, name="a.png", file=ContentFile(b"theirs"))
    add_media(learner=learner, name="a.png", file=ContentFile(b"mine"))
    take(learner, share(author, notes=[("cat", '<img src="a.png">')]))

    edit(author, "cat", None, '<img src="a.png"> gato')

    [card] = shown(learner, "cat")
    [address] = card["media"].values()
    assert "gato" in card["answer"]["html"]
    assert web.get(address).getvalue() == b"theirs"
    assert web.get("/media/a.png").getvalue() == b"mine"


def _withdraw(author):
    withdraw(learner=author, publication_id=author.publications.get().pk)


def _bin_the_deck(author):
    bin_deck(**as_(author), deck=author.decks.get())


def _empty_the_deck(author):
    bin_notes(**as_(author), note_ids=author.notes.values_list("pk", flat=True))


def _leave_the_site(author):
    close_account(author.user)
    for kind in ("erase account", "erase files"):
        jobs.run(Job.objects.get(kind=kind).pk)
    assert Job.objects.get(kind="erase account").state == "done"


@pytest.mark.parametrize("end", [_withdraw, _bin_the_deck, _empty_the_deck, _leave_the_site])
def test_the_end_of_a_publication_takes_nothing(author, learner, web, answer, notes_of, end):
    add_media(learner=author, name="a.png", file=ContentFile(b"picture"))
    copy = take(learner, share(author, notes=[*WORDS, ("cat", '<img src="a.png">')]))
    studied, before = answer(learner, "uno", 3), notes_of(learner)

    end(author)
    settle()

    assert notes_of(learner) == before
    assert learner.cards.get(pk=studied.pk).due_ms == studied.due_ms
    assert web.get("/media/a.png").getvalue() == b"picture"
    assert web.get(copy.deck.get_absolute_url()).status_code == 200


def test_changes_wait_while_it_is_withdrawn_or_they_are_unsubscribed(
    author, learner, publication, copy, edit, notes_of
):
    _withdraw(author)
    edit(author, "uno", None, "1")
    assert ["uno", "one"] in notes_of(learner)
    publish(**as_(author), deck=publication.deck, on_site=True)
    settle()
    assert ["uno", "1"] in notes_of(learner)

    unsubscribe(learner=learner, publication_id=publication.pk)
    edit(author, "uno", None, "I")
    assert ["uno", "1"] in notes_of(learner)
    take(learner, publication)
    assert notes_of(learner) == [["dos", "two"], ["uno", "I"]]


def test_subscribing_again_after_deleting_the_copy_brings_its_progress_back(
    learner, publication, copy, answer
):
    answer(learner, "uno", 3)
    bin_deck(**as_(learner), deck=copy.deck)
    publication.refresh_from_db()
    assert publication.subscriber_count == 0

    take(learner, publication)

    assert sorted(learner.cards.values_list("deck__name", "reps")) == [
        ("Spanish", 0),
        ("Spanish", 1),
    ]


def test_a_delivery_that_is_cut_short_is_finished_later(author, learner, copy, edit, notes_of):
    make_note(author, "tres", "three", deck="Spanish")
    update_note(**as_(author), note=author.notes.get(sort_text="uno"), fields=[None, "1"])
    jobs.run(author.jobs.get(kind="publish", state="waiting").pk)

    def crash(share, _message):
        if share == 0.95:
            raise KeyboardInterrupt

    job = learner.jobs.get(kind="import", state="waiting")
    with pytest.raises(KeyboardInterrupt):
        jobs.run(job.pk, between_steps=crash)
    job.delete()
    edit(author, "uno", None, "I")
    edit(author, "tres", None, "III")

    assert notes_of(learner) == [["dos", "two"], ["tres", "III"], ["uno", "I"]]
