"""What is not published shows nowhere, even to those who share much with its owner."""

from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from flashcards import jobs
from flashcards.library.bin import bin_deck, bin_notes
from flashcards.library.media import add_media
from flashcards.models import Edition, SharedNote
from flashcards.sharing import groups
from flashcards.sharing.publishing import publish, withdraw
from tests.belongings import SECRET, address, furnish, routes
from tests.factories import make_note
from tests.sharing import settle, share, take
from tests.test_isolation import body_of

FILE = "hidden.png"


def private_deck(owner, name=f"{SECRET} deck"):
    add_media(learner=owner, name=FILE, file=ContentFile(SECRET.encode()))
    return make_note(owner, f"{SECRET} verbs", f'<img src="{FILE}">', deck=name, tags=[SECRET])


def test_a_private_deck_is_in_no_page_search_or_recommendation_of_a_teacher_and_subscriber(
    author, stranger, web_of
):
    """`author` publishes to the site and is in the group of `stranger`, who subscribes."""
    now = timezone.now()
    note = private_deck(author)
    public = share(author, "Spanish", [("verbs", "ser")], by_link=True, on_site=True)
    share(author, "More Spanish", [("verbs", "estar")])
    note.note_type.templates[0]["deck"] = f"{SECRET} deck"
    note.note_type.save()
    take(stranger, public)
    group = groups.create_group(learner=stranger, name="Class", now=now)
    groups.join_group(learner=author, code=group.code, now=now)
    make_note(stranger, "homework", deck="Homework")
    assignment = groups.assign(
        learner=stranger,
        group_id=group.pk,
        deck=stranger.decks.get(name="Homework"),
        deadline=now.date() + timedelta(days=9),
        now=now,
    )
    settle()
    for job in jobs.Job.objects.filter(state="waiting", kind__contains="deck"):
        jobs.run(job.pk)
    theirs = {"note_id": note.pk, "card_id": note.cards.get().pk, "name": FILE}
    shared = {"publication_id": public.pk, "link_code": public.link, "group_id": group.pk}
    ids = Unknown(theirs | shared, deck_id=note.cards.get().deck_id, assignment_id=assignment.pk)
    web, pages = web_of(stranger), {}

    for name, pattern in routes():
        url = address(pattern, ids)
        pages[name] = body_of(web.get(url))
        # Short of the whole word, which a page would repeat as the query.
        asked = dict.fromkeys(("q", "search", "goal", "tag"), SECRET[:-1])
        for body in (pages[name], body_of(web.get(url, asked))):
            assert SECRET not in body, url

    assert "More Spanish" in pages["library"]
    assert "author" in pages["assignment"]
    assert web.get("/api/library/", {"q": SECRET}).json()["count"] == 0
    assert SECRET not in str([*Edition.objects.values(), *SharedNote.objects.values()])
    assert SECRET not in str(list(stranger.note_types.values()))
    assert not stranger.media.exists()


class Unknown(dict):
    def __contains__(self, name):
        return True

    def __missing__(self, name):
        return 1


def test_a_deck_for_a_group_shows_to_its_members_alone(learner, stranger, web_of):
    ids = furnish(learner)
    web, page = web_of(stranger), f"/decks/library/{ids['publication_id']}/"

    def sees():
        places = ["/decks/library/", "/decks/library/?q=front", "/api/library/tags/", page]
        return {SECRET in body_of(web.get(place)) for place in places}

    assert sees() == {False}
    web.post(learner.owned_groups.get().link_path)
    assert sees() == {True}
    web.post(f"/decks/groups/{ids['group_id']}/members/{stranger.pk}/remove/")
    assert web.get(page).status_code == 404


def test_a_link_admits_until_it_is_revoked(author, learner, stranger, web_of, edit, notes_of):
    add_media(learner=author, name="a.png", file=ContentFile(b"picture"))
    publication = share(author, notes=[("uno", '<img src="a.png">')], by_link=True)
    link, visitor = publication.link_path, web_of(stranger)
    take(learner, publication, link=publication.link)
    assert visitor.get(f"{link}media/a.png").getvalue() == b"picture"
    assert visitor.get(publication.get_absolute_url()).status_code == 404
    assert visitor.get("/api/library/").json()["count"] == 0

    web_of(author).post(f"{publication.get_absolute_url()}revoke-link/")
    renewed = publish(learner=author, deck=publication.deck, by_link=True, now=timezone.now())
    edit(author, "uno", "later")

    refused = [visitor.get(link), visitor.post(link), visitor.get(f"{link}media/a.png")]
    refused.append(web_of(learner).post(publication.get_absolute_url()))
    assert [response.status_code for response in refused] == [404] * 4
    assert notes_of(learner) == [["uno", '<img src="a.png">']]
    assert visitor.get(renewed.link_path).status_code == 200


def test_a_preview_serves_the_decks_files_and_none_of_the_viewers(author, learner, web):
    private_deck(author)
    add_media(learner=author, name="_style.css", file=ContentFile(b"a{src:url(_font.ttf)}"))
    add_media(learner=author, name="_font.ttf", file=ContentFile(b"font"))
    add_media(learner=learner, name="own.png", file=ContentFile(b"own"))
    front = '<link rel="stylesheet" href="_style.css"><img src="own.png">'
    page = share(author, notes=[(front, "back")]).get_absolute_url()

    [card] = web.get(page).context["preview"].cards

    assert set(card["media"]) == {"_style.css", "_font.ttf"}
    assert web.get(card["media"]["_font.ttf"]).getvalue() == b"font"
    assert web.get(f"{page}media/{FILE}").status_code == 404


def test_a_strangers_markup_stays_out_of_the_page(author, web):
    attack = "</script><img src=x onerror=alert(1)>"
    publication = share(author, notes=[(attack, "b")], title=attack, description=attack)
    for url in ("/decks/library/", publication.get_absolute_url()):
        assert "<img src=x" not in body_of(web.get(url))


def test_tags_can_be_left_out(author, learner):
    private_deck(author, "Deck")
    take(learner, share(author, notes=(), with_tags=False))
    assert not learner.tags.exists()


def test_a_new_deck_with_a_deleted_ones_name_is_private(author, web):
    publication = share(author, "Deck")
    bin_deck(learner=author, deck=publication.deck, now=timezone.now())

    private_deck(author, "Deck")
    settle()

    assert web.get(publication.get_absolute_url()).status_code == 404


@pytest.mark.parametrize("withdrawn_first", [False, True])
def test_a_note_taken_out_is_gone_from_the_library(author, web, withdrawn_first):
    note = private_deck(author, "Deck")
    publication = share(author, "Deck")
    if withdrawn_first:
        withdraw(learner=author, publication_id=publication.pk)

    bin_notes(learner=author, note_ids=[note.pk], now=timezone.now())
    settle()
    publish(learner=author, deck=publication.deck, on_site=True, now=timezone.now())

    assert SECRET not in body_of(web.get(publication.get_absolute_url()))
    assert web.get(f"{publication.get_absolute_url()}media/{FILE}").status_code == 404
    assert web.get("/api/library/", {"q": SECRET}).json()["count"] == 0
