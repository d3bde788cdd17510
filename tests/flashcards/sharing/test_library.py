"""Publishing, finding and rating, through the pages and the API."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.factories import make_note
from tests.sharing import settle, share, take


def titles(api, **query):
    return [entry["title"] for entry in api.get("/api/library/", query).json()["results"]]


def test_from_the_share_page_to_a_rated_copy(author, learner, web, web_of):
    deck = make_note(author, "uno", deck="Spanish").cards.get().deck
    chosen = {"title": "Numbers", "topics": "Spanish, #a1", "on_site": "on"}
    web_of(author).post(f"/decks/{deck.pk}/share/", chosen)
    settle()

    [entry] = web.get("/decks/library/", {"tag": "a1"}).context["shelf"].publications
    page = entry.get_absolute_url()
    assert b"Making your copy" in web.post(page, follow=True).content
    settle()
    web.post(f"{page}rate/", {"stars": 2})

    assert "★&nbsp;4.0&nbsp;(1)" in web.post(f"{page}rate/", {"stars": 4}, follow=True).text
    learner.refresh_from_db()
    assert learner.cards.get().deck.name == "Numbers"
    assert b"Numbers" not in web.get("/import/").content


def test_the_share_form_publishes_nothing_unless_told_to_whom(learner, web):
    deck = make_note(learner).cards.get().deck
    response = web.post(f"/decks/{deck.pk}/share/", {"title": "Deck"})
    assert b"Choose who can see this deck" in response.content
    assert not learner.publications.exists()


def test_search_reads_titles_tags_descriptions_and_cards(author, api):
    share(author, "Kitchen", [("el café", "coffee"), ("日本語の先生", "teacher")])
    share(author, "Drinks", description="From CAFÉS and bars", topics=["food"])
    share(author, "Café talk", topics=["Food", "small talk"])
    share(author, "Start")

    assert titles(api, q="cafe") == ["Café talk", "Drinks", "Kitchen"]
    assert titles(api, q="food bars") == ["Drinks"]
    assert titles(api, q="先生") == ["Kitchen"]
    assert titles(api, tag="Small Talk") == ["Café talk"]
    assert titles(api, q="art") == titles(api, q="%") == []
    assert api.get("/api/library/tags/").json()[0] == {"name": "food", "decks": 2}


def test_orders_and_who_may_rate(author, learner, stranger, api):
    liked, taken, _newest = (share(author, name) for name in ("Liked", "Taken", "Newest"))
    rating = f"/api/library/{liked.pk}/rating/"
    assert api.put(rating, {"stars": 5}).status_code == 409
    for who, publication in ((learner, liked), (learner, taken), (stranger, taken)):
        take(who, publication)

    assert api.put(rating, {"stars": 6}).status_code == 400
    assert api.put(rating, {"stars": 5}).json() == {"stars": 5}

    firsts = [titles(api, order=order)[0] for order in ("popular", "rated", "new")]
    assert firsts == ["Taken", "Liked", "Newest"]
    api.delete(rating)
    assert api.get(f"/api/library/{liked.pk}/").json()["stars"] is None


def test_publishing_through_the_api(learner, api):
    deck = make_note(learner, "uno").cards.get().deck_id
    made = api.post("/api/publications/", {"deck": deck, "by_link": True, "tags": ["a"]}).json()
    settle()
    changed = api.post("/api/publications/", {"deck": deck, "title": "New"}).json()

    assert (changed["link"], changed["tags"], changed["on_site"]) == (made["link"], ["a"], False)
    preview = f"/api/links/{made['link']}/preview/"
    assert api.get(preview).json()["cards"][0]["question"]["html"] == "uno"
    api.delete(f"/api/publications/{made['id']}/")
    assert api.get(preview).status_code == 404


def test_subscribing_through_the_api(author, api):
    publication = share(author)
    own = f"/api/subscriptions/{publication.pk}/"

    made = [api.post("/api/subscriptions/", {"publication": publication.pk}) for _ in range(2)]
    settle()

    assert made[0].json() == made[1].json()
    assert (made[0].json()["filling"], api.get(own).json()["filling"]) == (True, False)
    assert api.patch(own, {"share_tags": True}).json()["share_tags"] is True
    assert api.delete(own).status_code == 204
    assert api.get("/api/subscriptions/").json()["results"] == []
    assert len(api.get("/api/notes/").json()["results"]) == 1


@pytest.mark.parametrize("query", ["q=%00", "page=0", "order=x", "q=" + "a" * 500, "page=999"])
def test_an_odd_search_is_answered(author, web, api, query):
    share(author)
    assert web.get(f"/decks/library/?{query}").status_code in (200, 409)
    assert api.get(f"/api/library/?{query}").status_code in (200, 400)


def test_no_list_asks_more_as_it_grows(author, learner, web):
    def queries():
        with CaptureQueriesContext(connection) as asked:
            for url in ("/decks/library/", "/decks/library/yours/", "/api/library/"):
                assert web.get(url).status_code == 200
        return len(asked)

    counts = []
    for name in ("A", "B", "C"):
        take(learner, share(author, name, topics=[name]))
        share(learner, f"Own {name}")
        counts.append(queries())
    assert counts[1] == counts[2]
