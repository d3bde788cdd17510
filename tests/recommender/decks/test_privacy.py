import pytest
from django.utils import timezone

from cairn.accounts.leaving import close_account
from flashcards.library.bin import bin_deck
from flashcards.sharing.groups import create_group
from flashcards.sharing.publishing import withdraw
from recommender.decks.telling import set_goal
from recommender.decks.training import current_model
from tests.belongings import SECRET
from tests.conftest import make_learner
from tests.factories import make_note
from tests.recommender.decks.conftest import for_goal, learn, mark, recommended
from tests.sharing import share, take

HIDDEN = f"Spanish {SECRET}"
NOTES = [(f"{SECRET} hablar comer", f'<img src="{SECRET}.png">')]


def all_that_is_shown(web, api):
    goal = api.post("/api/goals/", {"text": "spanish hablar"}).json()["id"]
    pages = ["", "?all", "picks/", "feedback/", f"goals/{goal}/"]
    calls = ["recommendations/", f"recommendations/?goal={goal}", "recommendations/feedback/"]
    replies = [
        *(web.get(f"/decks/for-you/{page}") for page in pages),
        *(api.get(f"/api/{call}") for call in [*calls, "goals/", "habits/actions/?q=s"]),
    ]
    assert {reply.status_code for reply in replies} == {200}
    return "".join(reply.text for reply in replies)


def test_a_private_deck_and_a_goal_reach_neither_a_page_nor_the_model(web, api, author, library):
    make_note(author, *NOTES[0], deck=HIDDEN, tags=[SECRET])
    fan = make_learner("fan")
    make_note(fan, *NOTES[0], deck=HIDDEN)
    set_goal(learner=fan, text=f"spanish {SECRET}", now=timezone.now())
    copy = take(fan, library["Spanish food"]).deck
    make_note(fan, *NOTES[0], deck=copy.name)
    learn()

    assert SECRET not in all_that_is_shown(web, api)
    assert for_goal(api, SECRET) == {}
    model = current_model()
    assert SECRET.encode() not in [*model.catalogue.vocabulary, *model.goals.vocabulary]


@pytest.mark.parametrize("audience", ["group", "link"])
def test_a_deck_shared_with_others_is_not_recommended(web, api, learner, author, library, audience):
    group = create_group(learner=author, name="Class", now=timezone.now())
    options = {"groups": [group]} if audience == "group" else {"by_link": True}
    hidden = share(author, HIDDEN, NOTES, **options)
    take(learner, library["Spanish verbs"])
    learn()

    assert SECRET not in all_that_is_shown(web, api)
    assert for_goal(api, SECRET) == {}
    assert mark(api, hidden, "more").status_code == 404
    assert web.get(f"/decks/for-you/feedback/{hidden.pk}/panel/").status_code == 404

    group.memberships.create(owner=learner)
    assert (HIDDEN in recommended(api)) == (audience == "group")


@pytest.mark.parametrize("how", ["withdrawn", "binned", "account closed"])
def test_a_deck_goes_before_any_retraining_even_as_a_reason(web, api, stranger, library, how):
    marked, offered = (share(stranger, f"{HIDDEN} {n}", NOTES) for n in range(2))
    learn()
    mark(api, marked, "more")
    assert recommended(api)["Spanish verbs"] == f"You asked for more like “{marked.title}”"

    for publication in marked, offered:
        if how == "withdrawn":
            withdraw(learner=stranger, publication_id=publication.pk)
        elif how == "binned":
            bin_deck(learner=stranger, deck=publication.deck, now=timezone.now())
        else:
            close_account(stranger.user)

    assert SECRET not in all_that_is_shown(web, api)


def test_what_two_people_take_does_not_show(api, learner, library):
    take(learner, library["Capitals"])
    before = list(recommended(api).items())
    for name in "ab":
        other = make_learner(name)
        take(other, library["Capitals"])
        take(other, library["Muscles of the hand"])
    learn()

    assert list(recommended(api).items()) == before


def test_an_erased_account_leaves_the_model(library):
    people = [make_learner(name) for name in "abcd"]
    for person in people:
        take(person, library["Capitals"])
    learn()
    gone = people[0].pk
    assert gone in current_model().crowd.people

    people[0].user.delete()
    learn()

    assert gone not in current_model().crowd.people
