"""Tagging a whole deck, a deck's own tags, and merging."""

import pytest
from django.utils import timezone

from flashcards import jobs
from flashcards.actions.tags import merge_tags
from flashcards.library.decks import rename_deck
from flashcards.library.notes import update_note
from flashcards.models import Exam, Job
from recommender.tags import proposals
from recommender.tags.deck_tags import set_deck_tag, tags_of_deck
from tests.factories import make_note
from tests.recommender.tags.subjects import fill, texts


def tags_of(notes):
    return [note.tag_names for note in notes]


def propose(api, learner, deck_id):
    assert api.post(f"/api/decks/{deck_id}/tagging/").status_code == 202
    while job := learner.jobs.filter(kind=proposals.PROPOSE, state=Job.State.WAITING).first():
        jobs.run(job.pk)
    listed = api.get(f"/api/decks/{deck_id}/tagging/proposals/").data["results"]
    return {each["note"]: each["tags"] for each in listed}


@pytest.fixture
def untagged(learner):
    """Notes in a deck inside "Deck", each with the tag that suits it."""
    fill(learner, each=4, deck="Deck::Inner")
    return {make_note(learner, text, "", deck="Deck::Inner"): tag for text, tag in texts(1, seed=1)}


def test_a_deck_is_tagged_only_when_accepted_and_can_be_untagged(
    api, learner, untagged, monkeypatch
):
    monkeypatch.setattr(proposals, "_NOTES_PER_JOB", 3)
    elsewhere = make_note(learner, "heart valve aorta", deck="Other")
    deck_id = learner.decks.get(name="Deck").pk

    proposed = propose(api, learner, deck_id)

    assert {pk: tags[0]["name"] for pk, tags in proposed.items()} == {
        note.pk: tag for note, tag in untagged.items()
    }
    state = api.get(f"/api/decks/{deck_id}/tagging/").data
    assert state == {"total": 7, "read": 7, "working": False, "problem": ""}
    assert not any(tags_of(untagged))

    change = api.post(f"/api/decks/{deck_id}/tagging/accept/", {"likely": True}).data
    assert tags_of([*untagged, elsewhere]) == [*([tag] for tag in untagged.values()), []]

    api.post(f"/api/changes/{change['id']}/undo/")
    assert not any(tags_of(untagged))
    assert len(api.get(f"/api/decks/{deck_id}/tagging/proposals/").data["results"]) == 7


def test_a_review_respects_ticks_and_later_edits(api, web, learner, untagged):
    deck_id = learner.decks.get(name="Deck").pk
    propose(api, learner, deck_id)
    ticked, unticked, edited, unseen, *_rest = untagged
    update_note(learner=learner, note=edited, tags=["mine"], now=timezone.now())

    sent = {f"tags-{note.pk}": untagged[note] for note in (ticked, edited)}
    sent["note"] = [ticked.pk, unticked.pk, edited.pk]
    page = web.post(f"/decks/{deck_id}/tagging/accept/", sent, follow=True)

    assert "Tagged 1 note" in page.text
    assert tags_of([ticked, unticked, edited, unseen]) == [[untagged[ticked]], [], ["mine"], []]
    again = propose(api, learner, deck_id).get(unticked.pk, [])
    assert untagged[unticked] not in [tag["name"] for tag in again]


def test_a_first_deck_is_offered_the_phrases_that_run_through_it(api, learner):
    lines = ["Enzymes speed digestion", "An enzyme has a site", "Heat ruins enzymes", "Bones grow"]
    notes = [make_note(learner, line, "") for line in lines]
    deck_id = learner.decks.get().pk

    proposed = propose(api, learner, deck_id)

    offer = [{"name": "enzymes", "kind": "phrase", "chance": 0, "likely": False}]
    assert proposed == {note.pk: offer for note in notes[:3]}
    assert api.get(f"/api/decks/{deck_id}/tags/").data["suggested"] == ["enzymes"]
    choices = {"choices": [{"note": notes[0].pk, "tags": ["other"]}]}
    response = api.post(f"/api/decks/{deck_id}/tagging/accept/", choices, format="json")
    assert response.status_code == 409


def test_a_decks_own_tags(api, learner, suggested):
    for n in range(4):
        note = make_note(learner, f"q{n}", "", deck="A::B", tags=[f"physics::waves::{n}", "todo"])
    make_note(learner, "q", "", deck="AB")
    address = f"/api/decks/{learner.decks.get(name='A').pk}/tags/"
    assert api.get(address).data == {"tags": [], "suggested": ["physics::waves", "todo"]}

    api.post(address, {"name": "todo", "wanted": False}, format="json")
    reply = api.post(address, {"name": "exam physics::waves"}, format="json")

    assert reply.data == {"tags": ["exam", "physics::waves"], "suggested": []}
    assert len(api.get("/api/search/", {"search": "decktag:physics"}).data["results"]) == 4
    assert api.get("/api/search/", {"search": "decktag:todo"}).data["results"] == []
    assert "exam" in suggested(deck=note.cards.get().deck_id, tags=["todo"], count=10)


def test_merging_moves_notes_and_exams_and_can_be_undone(api, learner):
    before = [["verb"], ["verb", "verbs"], ["verb::past"], ["verbs"], ["verbs"], ["verbs"]]
    notes = [make_note(learner, tags=tags) for tags in before]
    exam = Exam.objects.create(owner=learner, tag=learner.tags.get(name="verb"), date="2099-01-01")
    (pair,) = api.get("/api/alike-tags/").data
    assert (pair["old"], pair["new"], pair["difference"]) == ("verb", "verbs", "plural")

    change = api.post("/api/alike-tags/merge/", pair, format="json").data

    assert tags_of(notes[:3]) == [["verbs"], ["verbs"], ["verbs::past"]]
    assert learner.exams.get(pk=exam.pk).tag.name == "verbs"
    assert api.get("/api/alike-tags/").data == []

    api.post(f"/api/changes/{change['id']}/undo/")

    assert tags_of(notes) == before
    assert learner.exams.get(pk=exam.pk).tag.name == "verb"


def test_either_spelling_or_both_can_be_kept(web, api, learner):
    notes = [
        make_note(learner, tags=t) for t in (["Bio::a", "new"], ["Bio::b", "news"], ["bio::c"])
    ]

    web.post("/tags/alike/", {"old": "bio", "new": "Bio", "keep": "old"})
    web.post("/tags/alike/", {"old": "news", "new": "new", "keep": "both"})

    assert tags_of(notes) == [["bio::a", "new"], ["bio::b", "news"], ["bio::c"]]
    assert api.get("/api/alike-tags/").data == []


@pytest.mark.parametrize(("old", "new"), [("gone", "a"), ("a", "two words"), ("a", "a::inner")])
def test_an_impossible_merge_changes_nothing(api, learner, old, new):
    note = make_note(learner, tags=["a"])
    assert api.post("/api/alike-tags/merge/", {"old": old, "new": new}).status_code == 409
    assert note.tag_names == ["a"]
    assert not learner.changes.exists()


def test_the_browser_replaces_a_tag_on_the_chosen_notes_only(api, learner):
    chosen, other = (make_note(learner, tags=["draft"]) for _ in range(2))
    change = {"action": "replace-tag", "arguments": {"old": "draft", "new": "done"}}

    api.post("/api/changes/", {**change, "cards": [chosen.cards.get().pk]}, format="json")

    assert tags_of([chosen, other]) == [["done"], ["draft"]]


def test_a_decks_own_tags_follow_merges_of_decks_and_tags(learner):
    deck = make_note(learner, "uno", deck="Old", tags=["verbz"]).cards.get().deck
    make_note(learner, "dos", deck="Kept", tags=["verbs"])
    set_deck_tag(learner=learner, deck=deck, name="verbz", wanted=True)

    kept = rename_deck(learner=learner, deck=deck, name="Kept", merge=True)
    merge_tags(learner=learner, old="verbz", new="verbs", now=timezone.now())

    assert tags_of_deck(kept) == ["verbs"]
