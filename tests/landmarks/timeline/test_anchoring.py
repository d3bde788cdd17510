import html
import re
from datetime import date, timedelta

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from flashcards.library.decks import rename_deck
from flashcards.library.watching import connections_of
from flashcards.search import SearchError, find_cards
from flashcards.study.packs import scope_of
from landmarks.timeline.terms import around_search
from tests.landmarks.events import make_event
from tests.landmarks.history import write

LEAVING = date(2025, 3, 10)


@pytest.fixture
def trip(learner):
    return make_event(learner, "Lisbon trip", LEAVING, 5)


def found(learner, query):
    cards = find_cards(learner=learner, query=query, now=timezone.now())
    return set(cards.values_list("note__sort_text", flat=True))


def pin(api, card, event):
    return api.post("/api/anchors/", {"deck": card.deck_id, "event": event.pk})


def test_searching_around_before_and_after_a_landmark(learner, trip):
    write(learner, "early", date(2025, 3, 2))
    write(learner, "just before", date(2025, 3, 3))
    write(learner, "during", date(2025, 3, 12))
    write(learner, "downloaded", date(2012, 1, 1), studied=date(2025, 3, 21))
    write(learner, "late", date(2025, 3, 22))
    near = {"just before", "during", "downloaded"}

    for query in 'around:"Lisbon trip"', "around:LISBON", '"around:lísbon  trip"':
        assert found(learner, query) == near
    assert found(learner, "-around:lisbon") == {"early", "late"}
    assert found(learner, "before:lisbon") == {"early", "just before"}
    assert found(learner, "after:lisbon") == {"downloaded", "late"}
    assert found(learner, "-after:lisbon -before:lisbon") == {"during"}
    assert found(learner, "after:2025-03-21") == {"late"}
    assert found(learner, "written:2025-03-03..2025-03-21") == {"just before", "during"}


def test_a_shared_name_means_the_latest_unless_a_year_is_given(learner):
    for year in 2023, 2024, 2025:
        make_event(learner, "Christmas Day", date(year, 12, 25))
    make_event(learner, "Christmas Day planning", date(2025, 1, 20), memorability=1)
    write(learner, "first", date(2023, 12, 26))
    write(learner, "second", date(2024, 12, 26))

    assert found(learner, 'around:"christmas day"') == {"second"}
    assert found(learner, 'around:"christmas 2023"') == {"first"}


@pytest.mark.parametrize("title", ['Say "hi" (50%_*) \\ a:b', "", "東京旅行", "Expo 2024", "-or"])
def test_any_title_can_be_searched_for_exactly(learner, title):
    event = make_event(learner, title, LEAVING)
    make_event(learner, title, date(2025, 5, 1))
    write(learner, "then", LEAVING)

    assert found(learner, around_search(event)) == {"then"}


@pytest.mark.parametrize(
    ("query", "says"), [("around:Porto", "Porto"), ("before:2025-02-30", "not a date")]
)
def test_a_search_names_what_it_could_not_find(learner, stranger, query, says):
    make_event(stranger, "Porto", LEAVING)

    with pytest.raises(SearchError, match=says):
        found(learner, query)


def test_a_field_called_after_can_still_be_searched(learner):
    note_type = write(learner, "Question", LEAVING, back="dusk").note.note_type
    note_type.fields[1]["name"] = "After"
    note_type.save()

    assert found(learner, "after:dusk") == {"Question"}


@pytest.mark.parametrize(
    ("days", "says"),
    [
        (6, "Started two days after Lisbon trip"),
        (2, "Started during Lisbon trip"),
        (-1, "Started one day before Lisbon trip"),
        (-20, "Started three weeks before Lisbon trip"),
        (60, "Started on 9 May 2025"),
    ],
)
def test_a_deck_says_where_it_sits(learner, web, api, trip, days, says):
    day = LEAVING + timedelta(days=days)
    make_event(learner, "Dentist", day, memorability=0.2)
    write(learner, "Olá", date(2020, 1, 1), studied=day, deck="Lang::Pt")
    deck = learner.decks.get(name="Lang")

    assert f"/timeline/decks/{deck.pk}/" in web.get(deck.get_absolute_url()).text
    assert says in strip_tags(web.get(f"/timeline/decks/{deck.pk}/").text)
    assert api.get(f"/api/timeline/decks/{deck.pk}/").json()[0]["sentence"] == says


def test_a_card_says_when_it_was_written_and_first_studied(learner, api, trip):
    make_event(learner, "100% wedding", date(2025, 5, 3))
    card = write(learner, "Olá", date(2025, 3, 21), studied=date(2025, 5, 3))

    assert [place["sentence"] for place in api.get(f"/api/timeline/cards/{card.pk}/").json()] == [
        "Written one week after Lisbon trip",
        "First studied on the day of 100% wedding",
    ]


def test_a_pinned_deck_is_studied_with_what_was_learned_around_it(learner, web, api):
    event = make_event(learner, "Quiet weekend", LEAVING, memorability=0.1)
    near = write(learner, "near", LEAVING)
    pinned = write(learner, "pinned", date(2020, 1, 1), deck="Old::Inner")
    write(learner, "other", date(2020, 1, 1))
    old = learner.decks.get(name="Old")

    for _ in range(2):
        web.post("/timeline/pins/", {"deck": old.pk, "event": event.pk})

    link = re.search(r'href="(/study/[^"]+)"', web.get(f"/timeline/events/{event.pk}/").text)
    query = web.get(html.unescape(link[1])).wsgi_request.GET
    assert set(scope_of(learner, query, timezone.now())[0].cards) == {near, pinned}
    [mark] = api.get("/api/timeline/").json()["rows"][0]["landmarks"]
    assert mark["pinned_decks"] == [old.pk]
    assert "Quiet weekend" in web.get(f"/timeline/cards/{pinned.pk}/").text

    [anchor] = api.get("/api/anchors/").json()["results"]
    api.delete(f"/api/anchors/{anchor['id']}/")
    assert found(learner, "around:quiet") == {"near"}


def test_nobody_pins_to_anothers_event(learner, stranger, api, web):
    card, event = write(learner, "Mine", LEAVING), make_event(stranger, "Theirs", LEAVING)

    assert pin(api, card, event).status_code == 400
    assert web.post("/timeline/pins/", {"deck": card.deck_id, "event": event.pk}).status_code == 404


def test_pins_survive_a_merge_of_decks(learner, api, trip):
    one, other = (write(learner, name, LEAVING, deck=name) for name in ("One", "Other"))
    wedding = make_event(learner, "Wedding", LEAVING)
    for card, event in (one, trip), (other, trip), (other, wedding):
        pin(api, card, event)

    merged = rename_deck(learner=learner, deck=other.deck, name="One", merge=True)

    assert {anchor.event for anchor in merged.anchors.all()} == {trip, wedding}


def test_landmarks_connect_their_notes_in_the_graph(learner, api, trip):
    make_event(learner, "Dentist", date(2025, 5, 1), memorability=0.2)
    near = write(learner, "near", date(2025, 3, 16))
    pinned = write(learner, "pinned", date(2020, 1, 1), deck="Old")
    write(learner, "far", date(2025, 5, 1))
    pin(api, pinned, trip)

    assert [(each.label, each.note_ids) for each in connections_of(learner)] == [
        ("Lisbon trip", [near.note_id, pinned.note_id])
    ]
