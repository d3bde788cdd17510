import pytest

from tests.factories import make_cards


def test_search_pages_in_order_and_points_at_mistakes(api, learner):
    make_cards(learner, 3, tags=["t"])

    page = api.get("/api/search/", {"search": "tag:t", "sort": "-text", "page_size": 2}).json()
    mistake = api.get("/api/search/", {"search": "a (b"})

    assert ([card["title"] for card in page["results"]], page["next_start"]) == (["Q2", "Q1"], 2)
    assert (mistake.status_code, mistake.json()["start"]) == (409, 2)


def test_a_search_can_be_acted_on_and_that_undone(api, learner):
    make_cards(learner, 3)
    asked = {"action": "flag", "search": "-Q0", "arguments": {"flag": 3}}

    change = api.post("/api/changes/", asked).json()

    assert (change["state"], change["summary"]) == ("done", "Flagged 2 cards")
    assert api.post(f"/api/changes/{change['id']}/undo/").json()["state"] == "undone"
    assert not learner.cards.filter(flag=3).exists()


@pytest.mark.parametrize(
    "asked",
    [
        {"action": "delete"},
        {"action": "delete", "search": " "},
        {"action": "flag", "search": "Q"},
        {"action": "move", "search": "Q", "arguments": {"deck": ["a"]}},
    ],
)
def test_an_unclear_change_is_refused(api, learner, asked):
    make_cards(learner, 1)
    assert api.post("/api/changes/", asked).status_code == 400


def test_the_bin_restores_and_erases(api, learner):
    for card in make_cards(learner, 2):
        api.post("/api/changes/", {"action": "delete", "cards": [card.pk]})
    first, second = api.get("/api/bin/").json()["results"]

    api.post(f"/api/bin/{first['id']}/restore/")
    api.delete(f"/api/bin/{second['id']}/")

    assert (first["name"], first["cards"]) == ("Q0", 1)
    assert api.post(f"/api/bin/{second['id']}/restore/").status_code == 404
    assert [note.sort_text for note in learner.notes] == ["Q0"]
