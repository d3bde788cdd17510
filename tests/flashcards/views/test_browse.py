import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from flashcards.actions import actions
from flashcards.search.listing import SORT_CHOICES
from tests.factories import make_cards, make_note

HTMX = {"HX-Request": "true"}


def titles(response):
    return re.findall(r'class="hit-title"[^>]*>([^<]*)', response.text)


def test_pages_follow_one_another_at_a_fixed_cost(web, learner):
    make_cards(learner, 1, tags=["t"])
    with CaptureQueriesContext(connection) as few:
        web.get("/browse/")
    queries = len(few)
    make_cards(learner, 33, tags=["t"])
    with CaptureQueriesContext(connection) as many:
        first = web.get("/browse/")
    assert len(many) == queries

    rest = web.get("/browse/", {"start": 30}, headers=HTMX)

    assert titles(first) + titles(rest) == [*(f"Q{n}" for n in reversed(range(33))), "Q0"]
    assert "34 cards" in web.get("/browse/count/").text


def test_a_cloze_row_shows_which_gap_its_card_asks_for(web, learner):
    make_note(learner, "{{c1::Lima::city}} is in {{c2::Peru}}", stock="cloze")
    assert titles(web.get("/browse/")) == ["[Lima] is in Peru", "Lima is in [Peru]"]


def test_every_order_lists_every_card(web, learner):
    make_cards(learner, 2)
    for sort, _label in SORT_CHOICES:
        assert sorted(titles(web.get("/browse/", {"sort": sort}))) == ["Q0", "Q1"]


def test_what_learners_wrote_stays_text(web, learner):
    make_note(learner, "&lt;zz&gt;", "&lt;zz&gt;", deck="<zz>", tags=["<zz>"])
    learner.saved_searches.create(name="<zz>", query='"<zz>"')
    for page in ("", "decks/", "tags/", "saved/", "actions/move/"):
        text = web.get(f"/browse/{page}", {"q": '"<zz>"'}).text
        assert ("<zz>" in text, "&lt;zz&gt;" in text) == (False, True)


@pytest.mark.parametrize(("query", "marked"), [("a is:old b", "is:old"), ("a dekc:x", "dekc:")])
def test_a_mistake_is_marked(web, query, marked):
    assert f"<mark>{marked}</mark>" in web.get("/browse/", {"q": query}).text


def test_study_these_carries_the_search(web, learner):
    make_note(learner, "R&amp;D")
    assert "/study/?search=r%26d&amp;mode=practice" in web.get("/browse/", {"q": "r&d"}).text


def test_every_sheet_opens(web, learner):
    make_cards(learner, 1)
    for page in ["filters", "syntax", "actions", *(f"actions/{name}" for name in actions)]:
        assert 'id="sheet-title"' in web.get(f"/browse/{page}/", headers=HTMX).text


def test_selecting_all_acts_on_the_search_less_the_exceptions(web, learner):
    cards = make_cards(learner, 3, tags=["t"])
    make_note(learner)
    selection = {"q": "tag:t", "everything": "true", "ids": cards[0].pk}

    response = web.post(reverse("browse-action", args=["suspend"]), selection, headers=HTMX)

    assert "Suspended 2 cards" in response.text
    assert set(learner.cards.filter(suspended=True)) == set(cards[1:])


def test_an_empty_or_foreign_selection_changes_nothing(web, learner, stranger):
    make_cards(learner, 1)
    (foreign,) = make_cards(stranger, 1)
    for selection in ({"q": ""}, {"ids": foreign.pk}, {"ids": "x", "everything": "true"}):
        response = web.post(reverse("browse-action", args=["delete"]), selection, headers=HTMX)
        assert "No cards are selected" in response.text
    assert learner.cards.count() == stranger.cards.count() == 1


def test_a_search_is_saved_replaced_and_forgotten(web, learner):
    for query in ("is:new", "is:due", "is:wrong"):
        web.post("/browse/saved/", {"name": "Mine", "q": query}, headers=HTMX)
    saved = learner.saved_searches.get()
    assert saved.query == "is:due"

    web.post(reverse("forget-search", args=[saved.pk]))
    assert not learner.saved_searches.exists()
