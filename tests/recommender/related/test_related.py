from uuid import uuid4

import pytest
from django.urls import reverse
from django.utils import timezone

from flashcards import jobs
from flashcards.actions import act_on_cards, undo_change
from flashcards.library import watching
from flashcards.library.bin import bin_notes, restore
from flashcards.library.notes import update_note
from flashcards.models import Job
from flashcards.search import find_cards
from flashcards.study.answering import answer_card
from recommender import edits
from recommender.related import workbench
from recommender.related.jobs import REBUILD, UPDATE
from recommender.related.shelf import read_contents, stored_graph
from tests.factories import make_note
from tests.recommender.related.conftest import work


def related(api, note):
    response = api.get(reverse("api-related-notes", args=[note.pk]))
    return {each["note"]: each["reason"] for each in response.json()}


def searched(api, text):
    return [each["note"] for each in api.get(reverse("api-by-meaning"), {"q": text}).json()]


def edit(note, **changes):
    update_note(learner=note.owner, note=note, now=timezone.now(), **changes)


def test_related_notes_come_with_their_reasons(api, notes):
    found = related(api, notes["valves"])

    assert next(iter(found)) == notes["mitral"].pk
    assert "Mitral" in found[notes["mitral"].pk]
    assert notes["volcano"].pk not in found


@pytest.mark.parametrize("restarted", [False, True])
def test_edits_are_taken_in_without_a_rebuild(api, learner, notes, online, restarted):
    rebuilds = Job.objects.filter(kind=REBUILD).count()
    edit(notes["volcano"], fields=["Which valve closes first in the heart?", "The mitral"])
    for name in ("hastings", "dog"):
        edit(notes[name], tags=["odd"])
    new = make_note(learner, "Who won the battle of Hastings?", "William", deck="New")
    if restarted:
        workbench._solved.clear()

    work()

    assert notes["volcano"].pk in related(api, notes["valves"])
    assert related(api, notes["dog"])[notes["hastings"].pk] == "Both tagged odd"
    assert new.pk in related(api, notes["hastings"])
    assert Job.objects.filter(kind=REBUILD).count() == rebuilds
    stamp = stored_graph(learner).contents
    stored = {piece.stamp.hex for piece in learner.graph_pieces.all()}
    assert stored == {stamp.hex, *read_contents(stamp).stamps}


def test_an_edit_made_during_a_rebuild_is_not_lost(api, learner, notes, online):
    made = []

    def interrupt(share, message):
        if share > 0.5 and not made:
            made.append(make_note(learner, "Battle of Hastings, the year", "1066"))
            assert jobs.run(Job.objects.get(kind=UPDATE, state="waiting").pk)

    jobs.run(jobs.enqueue(REBUILD, learner).pk, between_steps=interrupt)
    work()

    assert made[0].pk in related(api, notes["hastings"])


def test_a_binned_note_is_gone_at_once_and_returns_when_restored(api, learner, notes, online):
    trip = bin_notes(learner=learner, note_ids=[notes["mitral"].pk], now=timezone.now())
    assert notes["mitral"].pk not in related(api, notes["valves"])
    work()

    restore(learner=learner, deletion_id=trip.pk, now=timezone.now())
    work()

    assert notes["mitral"].pk in related(api, notes["valves"])


def test_a_collection_that_is_emptied_keeps_no_graph(api, learner, notes):
    bin_notes(learner=learner, note_ids=[n.pk for n in notes.values()], now=timezone.now())
    work()

    assert not learner.graph_pieces.exists()
    assert searched(api, "heart") == api.get(reverse("api-topic-map")).json() == []


@pytest.mark.parametrize(
    ("action", "arguments"),
    [("add-tags", {"tags": "new"}), ("remove-tags", {"tags": "old"}), ("move", {"deck": "B"})],
)
def test_bulk_changes_and_their_undoing_are_announced(learner, action, arguments):
    note, now = make_note(learner, tags=["old"]), timezone.now()
    cards, cursor = [note.cards.get().pk], edits.latest_edit(learner)

    change = act_on_cards(
        learner=learner, action=action, card_ids=cards, arguments=arguments, now=now
    )
    undo_change(learner=learner, change_id=change.pk, now=now)

    assert [pk for _cursor, pk in edits.edits_since(learner, cursor)] == [note.pk] * 2


def test_a_reader_behind_the_trimmed_log_is_told_to_start_over(learner, monkeypatch):
    monkeypatch.setattr(edits, "KEPT", 2)
    watching.announce_notes(learner, [1, 2, 3, 4])
    jobs.run(jobs.enqueue("trim-note-edits", None).pk)
    assert [pk for _cursor, pk in edits.edits_since(learner, 0)] == [None, 4]


def test_a_link_shows_at_once_and_then_feeds_the_graph(api, notes, online):
    volcano, valves = notes["volcano"], notes["valves"]

    link = api.post(reverse("api-note-links"), {"first": valves.pk, "second": volcano.pk}, "json")
    assert related(api, volcano) == {valves.pk: "You linked these"}
    assert searched(api, "Olympus Mons") == [volcano.pk]
    work()
    assert searched(api, "Olympus Mons") == [volcano.pk, valves.pk]

    api.delete(reverse("api-note-link", args=[link.json()["id"]]))
    work()
    assert related(api, volcano) == {}
    assert searched(api, "Olympus Mons") == [volcano.pk]


def test_not_related_hides_a_note_pushes_it_away_and_can_be_undone(api, web, notes, online):
    valves, mitral = notes["valves"], notes["mitral"]
    address = reverse("judge-note", args=[valves.pk])

    def nearness_of_mitral_to_the_other_text():
        found = api.get(reverse("api-by-meaning"), {"q": " ".join(valves.fields)}).json()
        return next((each["score"] for each in found if each["note"] == mitral.pk), 0)

    before = nearness_of_mitral_to_the_other_text()
    web.post(address, {"other": mitral.pk, "related": "false"})
    assert valves.pk not in related(api, mitral)
    work()
    assert nearness_of_mitral_to_the_other_text() < before - 0.02

    web.post(address, {"other": mitral.pk, "related": ""})
    work()
    assert valves.pk in related(api, mitral)


def test_a_note_cannot_be_linked_to_itself(api, notes):
    ends = dict.fromkeys(["first", "second"], notes["dog"].pk)
    assert api.post(reverse("api-note-links"), ends, "json").status_code == 409


def test_events_and_sources_connect_notes(api, learner, notes, online, monkeypatch):
    trip = watching.Connection("event", "7", "Lisbon trip", [notes["dog"].pk, notes["volcano"].pk])
    monkeypatch.setattr(watching, "_providers", [lambda _learner: [trip]])
    watching.connections_changed.send(None, learner=learner)
    work()
    for name, part in (("kidney", "a"), ("hastings", "b")):
        edit(notes[name], fields=[None, f'<a href="https://example.org/page#{part}">{part}</a>'])
    edit(notes["dog"], fields=["el gato", "cat"])
    work()

    assert related(api, notes["dog"])[notes["volcano"].pk] == "Both go with Lisbon trip"
    assert related(api, notes["kidney"])[notes["hastings"].pk] == "From the same source"


def test_duplicates_are_found_but_a_contrast_is_not_one(api, web, learner, notes, online):
    text = "In an exothermic reaction at equilibrium in a closed flask, yield falls as heat {}"
    first = make_note(learner, text.format("increases"), "")
    twin = make_note(learner, f"<b>{text.format('increases').upper()}!</b>", "", deck="Other")
    make_note(learner, text.format("decreases"), "")
    work()

    def listed():
        pairs = api.get(reverse("api-duplicates")).json()["results"]
        return [(pair["first"], pair["second"]) for pair in pairs]

    assert listed() == [(first.pk, twin.pk)]
    assert "EXOTHERMIC" in web.get(reverse("duplicates")).text
    web.post(reverse("judge-note", args=[twin.pk]), {"other": first.pk, "related": "true"})
    assert listed() == []


@pytest.mark.parametrize(
    ("one", "other", "is_duplicate"),
    [
        (("el gato negro", "the black cat"), ("the black cat", "el gato negro"), True),
        (('Name it <img src="a.png">', "A bone"), ('Name it <img src="b.png">', "A bone"), False),
        (("Work out 12 + 12", ""), ("Work out 12 × 12", ""), False),
        (("How to get moles from mass", ""), ("How to get mass from moles", ""), False),
        (("{{c1::Lima}} is in Peru", ""), ("Lima is in {{c1::Peru}}", ""), False),
    ],
)
def test_the_same_words_are_not_always_the_same_note(learner, one, other, is_duplicate):
    for sides in (one, other):
        make_note(learner, *sides)
    work()
    assert learner.look_alikes.count() == 2
    assert learner.likely_duplicates.exists() == is_duplicate


def test_related_decks_leave_out_their_own_family(api, learner, notes):
    note = make_note(learner, "The mitral valve of the heart", "Bicuspid", deck="valves::More")
    jobs.enqueue(REBUILD, learner)
    work()

    for deck in (note.cards.get().deck_id, notes["valves"].cards.get().deck_id):
        found = api.get(reverse("api-related-decks", args=[deck])).json()
        assert [each["name"] for each in found] == ["mitral"]


def test_the_map_shows_recall_by_topic_and_a_topic_can_be_studied(api, web, learner):
    subjects = {"enzyme": "catalyses digestion", "glacier": "carves valleys"}
    made = {
        name: [make_note(learner, f"{name} {n}", rest, deck=name) for n in range(9)]
        for name, rest in subjects.items()
    }
    card, now = made["glacier"][0].cards.get(), timezone.now()
    answer_card(learner=learner, card_id=card.pk, answer_id=uuid4(), grade=3, now=now)
    work()

    glacier, enzyme = api.get(reverse("api-topic-map")).json()

    assert (glacier["studied"], glacier["cards"], enzyme["recall"]) == (1, 9, None)
    assert glacier["recall"] > 0.9
    assert "glacier" in glacier["words"]
    assert "topic strong" in web.get(reverse("topic-map")).text
    # The search still means the same after new notes and a rebuild.
    for n in range(20):
        make_note(learner, f"sonnet {n}", "rhymes", deck="poems")
    work()
    found = find_cards(learner=learner, query=enzyme["search"], now=now)
    assert {card.note for card in found} == set(made["enzyme"])


def test_japanese_and_arabic_are_related_without_a_model(api, learner, notes):
    texts = ["東京は日本の首都です", "日本の首都はどこですか", "猫が魚を食べる"]
    texts += ["ذَهَبَ الطَّالِبُ إِلَى المَكْتَبَةِ", "أين المكتبة؟", "الجو حار اليوم"]
    tokyo, capital, _cat, student, library, _hot = (
        make_note(learner, t, "", deck=t) for t in texts
    )
    work()

    assert list(related(api, tokyo)) == [capital.pk]
    assert list(related(api, library)) == [student.pk]
    assert set(searched(api, "首都")) == {tokyo.pk, capital.pk}


def test_the_editor_shows_what_is_near_the_draft(web, notes):
    draft = {"field-0": "<i>Olympus</i> Mons is a volcano", "field-1": ""}
    assert "Tallest volcano" in web.post(reverse("related-to-draft"), draft).text
    edited = web.post(reverse("related-to-draft"), {**draft, "note": notes["dog"].pk}).text
    assert "Tallest volcano" in edited
    assert "Not related" in edited


def test_the_panel_after_an_answer_takes_few_queries_and_shows_text_as_text(
    web, learner, notes, django_assert_max_num_queries
):
    for n in range(12):
        make_note(learner, notes["valves"].fields[0], f"&lt;b&gt;{n}", tags=[f"t{n}"])
    work()
    address = reverse("related-to-answer", args=[notes["valves"].cards.get().pk])
    web.get(address)
    with django_assert_max_num_queries(10):
        panel = web.get(address).text
    assert "4 related cards" in panel
    assert "&lt;b&gt;" in panel


def test_nothing_of_one_learner_reaches_another(api, web, learner, stranger, notes):
    def seen():
        routes = [("api-related-notes", [notes["valves"].pk]), ("api-topic-map", [])]
        routes += [("api-by-meaning", []), ("api-duplicates", []), ("api-note-links", [])]
        return [api.get(reverse(name, args=args), {"q": "heart"}).json() for name, args in routes]

    before = seen()
    theirs = [make_note(stranger, *notes["valves"].fields, tags=["secret"]) for _ in range(2)]
    jobs.enqueue(REBUILD, learner)
    work()

    assert stranger.likely_duplicates.count() == 1
    assert seen() == before
    ends = {"first": notes["valves"].pk, "second": theirs[0].pk}
    assert api.post(reverse("api-note-links"), ends, "json").status_code == 400
    assert api.get(reverse("api-related-notes", args=[theirs[0].pk])).status_code == 404
    assert not find_cards(learner=learner, query=f"related-to:{theirs[0].pk}", now=timezone.now())
