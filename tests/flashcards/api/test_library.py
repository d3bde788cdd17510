import pytest
from django.core.management import call_command
from django.urls import reverse

from tests.factories import make_cards, make_note


def test_the_schema_describes_every_endpoint_without_guessing(db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema")
    assert "/api/answers/" in (tmp_path / "schema").read_text()


@pytest.mark.parametrize(
    ("kind", "fields", "cards"),
    [
        ("basic", ["a", "b"], 1),
        ("reversed", ["a", "b"], 2),
        ("cloze", ["{{c1::a}} {{c3::b}}", ""], 2),
    ],
)
def test_a_note_yields_its_cards(api, kind, fields, cards):
    deck = api.post(reverse("api-decks"), {"name": "Outer::Inner"}).json()
    body = {"deck": deck["id"], "kind": kind, "fields": fields, "tags": ["b", "A"]}

    note = api.post(reverse("api-notes"), body).json()

    assert (note["fields"], note["tags"], len(note["cards"])) == (fields, ["A", "b"], cards)
    decks = api.get(reverse("api-decks")).json()["results"]
    assert [each["name"] for each in decks] == ["Outer", "Outer::Inner"]


def test_editing_changes_only_what_was_sent(api, learner):
    note = make_note(learner, "old", tags=["kept"])

    api.patch(reverse("api-note", args=[note.pk]), {"fields": ["new", "Back"]})

    card = api.get(reverse("api-card", args=[note.cards.get().pk])).json()
    assert card["display"]["question"]["html"] == "new"
    assert api.get(reverse("api-note", args=[note.pk])).json()["tags"] == ["kept"]


def test_a_deck_can_be_renamed_and_deleted(api, learner):
    make_note(learner, deck="Old::Inner")
    url = reverse("api-deck", args=[learner.decks.get(name="Old").pk])

    assert api.patch(url, {"name": "New", "description": "Words"}).json()["description"] == "Words"
    assert learner.cards.get().deck.name == "New::Inner"
    assert api.delete(url).status_code == 204
    assert api.get(reverse("api-cards")).json()["results"] == []


@pytest.mark.parametrize("listing", ["api-cards", "api-notes"])
def test_paging_visits_every_match_once(api, learner, listing, django_assert_max_num_queries):
    make_cards(learner, 25)
    make_note(learner, deck="Other")
    url, ids = reverse(listing, query={"page_size": 10, "search": "deck:Deck"}), []
    while url:
        with django_assert_max_num_queries(8):
            page = api.get(url).json()
        ids += [row["id"] for row in page["results"]]
        url = page["next"]
    assert len(ids) == len(set(ids)) == 25


def test_a_refusal_says_why(api):
    response = api.post(reverse("api-decks"), {"name": "::"})
    assert (response.status_code, response.json()) == (409, {"detail": "A name cannot be empty."})
