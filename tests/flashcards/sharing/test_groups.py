from datetime import timedelta

import pytest
from django.utils import timezone

from flashcards.models import Assignment, Group
from tests.conftest import make_learner
from tests.factories import make_note
from tests.sharing import settle, share, take


def in_days(days):
    return timezone.now().date() + timedelta(days=days)


@pytest.fixture
def group(web):
    web.post("/decks/groups/", {"name": "Class"})
    return Group.objects.get()


@pytest.fixture
def pupil(group, web_of):
    member = make_learner("pupil")
    web_of(member).post(group.link_path)
    return member


@pytest.fixture
def assignment(learner, web, group, pupil):
    for front in ("uno", "dos", "tres"):
        deck = make_note(learner, front, front.upper(), deck="Spanish").cards.get().deck
    web.post(group.get_absolute_url(), {"what": f"deck-{deck.pk}", "deadline": in_days(9)})
    settle()
    pupil.refresh_from_db()
    return Assignment.objects.get()


def test_people_are_told_what_the_owner_sees_before_they_join(group, stranger, web_of):
    web = web_of(stranger)
    assert "On those decks alone, the owner sees" in web.get(group.link_path).text
    assert "the owner sees" in web.get(f"/api/groups/join/{group.code}/").json()["notice"]
    assert not stranger.memberships.exists()


def test_members_and_latecomers_get_the_deck_and_its_deadline(
    assignment, group, pupil, stranger, web, web_of
):
    web_of(stranger).post(group.link_path)
    web.post(assignment.get_absolute_url(), {"deadline": in_days(12)})
    settle()

    for member in (pupil, stranger):
        member.refresh_from_db()
        exam = member.exams.get()
        assert (member.cards.count(), exam.deck.name, exam.date) == (3, "Spanish", in_days(12))


def test_the_owner_sees_progress_on_the_assigned_cards_alone(
    assignment, author, pupil, api, web, answer, edit
):
    take(pupil, share(author, "Other", [("elsewhere", "x")]))
    make_note(pupil, "added by the pupil", deck="Spanish")
    edit(pupil, "dos", None, "a rude mnemonic")
    for front in ("elsewhere", "added by the pupil"):
        answer(pupil, front, 1, 1, 1, 1)
    answer(pupil, "uno", 1, 4, 4)
    answer(pupil, "dos", 1, 1, 1)

    progress = api.get(f"/api/assignments/{assignment.pk}/").json()

    [row] = progress["members"]
    assert (progress["cards"], row["name"], row["started"], row["learned"]) == (3, "pupil", 2, 1)
    hardest = [(card["back"], card["misses"], card["answers"]) for card in progress["hardest"]]
    assert hardest == [("DOS", 3, 3), ("UNO", 1, 3)]
    assert "100% missed" in web.get(assignment.get_absolute_url()).text


def test_a_member_has_none_of_the_owners_powers(assignment, group, pupil, learner, web_of):
    web, page = web_of(pupil), group.get_absolute_url()
    tries = [
        web.get(assignment.get_absolute_url()),
        web.get(f"/api/assignments/{assignment.pk}/"),
        web.post(f"{assignment.get_absolute_url()}end/"),
        *(web.post(f"{page}{rest}/", {"name": "x"}) for rest in ("rename", "new-link", "delete")),
        web.post(f"{page}members/{learner.pk}/remove/"),
        web.delete(f"/api/groups/{group.pk}/"),
        web.post(
            "/api/assignments/",
            {"group": group.pk, "deck": pupil.decks.get().pk, "deadline": in_days(3)},
        ),
    ]
    assert {response.status_code for response in tries} == {404}
    assert group.code not in web.get(page).text + web.get("/api/groups/").text


def test_leaving_ends_the_view_and_the_deadline_but_keeps_the_deck(
    assignment, group, pupil, api, web_of, answer
):
    answer(pupil, "uno", 1)
    own = share(pupil, "Mine", groups=[group])

    web_of(pupil).delete(f"/api/groups/{group.pk}/members/{pupil.pk}/")

    progress = api.get(f"/api/assignments/{assignment.pk}/").json()
    assert (progress["members"], progress["hardest"]) == ([], [])
    assert api.get(f"/api/library/{own.pk}/").status_code == 404
    assert (pupil.cards.count(), pupil.exams.count()) == (4, 0)


def test_only_a_deck_that_all_members_may_see_can_be_assigned(author, learner, group, pupil, api):
    by_link, on_site = share(author, "A", by_link=True), share(author, "B")
    take(learner, by_link, link=by_link.link)

    def assign(publication, days=5):
        chosen = {"group": group.pk, "publication": publication.pk, "deadline": in_days(days)}
        return api.post("/api/assignments/", chosen).status_code

    assert [assign(by_link), assign(on_site, days=-1), assign(on_site)] == [404, 409, 200]
    settle()
    assert [deck.name for deck in pupil.decks] == ["B"]


def test_a_new_link_ends_the_old_one(group, api, stranger, web_of):
    api.patch(f"/api/groups/{group.pk}/", {"new_code": True})
    assert web_of(stranger).post(group.link_path).status_code == 404


def test_deleting_the_group_leaves_members_their_decks(assignment, group, pupil, api):
    assert api.delete(f"/api/groups/{group.pk}/").status_code == 204
    assert (pupil.cards.count(), pupil.exams.count()) == (3, 0)
