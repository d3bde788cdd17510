"""Sharing, where it meets the bin, merging and the recommender."""

from datetime import timedelta

import pytest
from django.utils import timezone

from flashcards import jobs
from flashcards.days import to_ms
from flashcards.errors import Refused
from flashcards.library.bin import bin_deck
from flashcards.library.decks import rename_deck
from flashcards.sharing import groups, publishing, subscribing
from flashcards.sharing.preview import published_notes
from flashcards.sharing.progress import group_progress
from recommender.decks.recommending import recommend
from recommender.decks.training import KIND
from tests.conftest import make_learner
from tests.factories import make_note
from tests.sharing import settle, share, take

now = timezone.now


def fronts(learner):
    learner.refresh_from_db()
    return {card.note.sort_text: card.deck.name for card in learner.cards}


def assign(teacher, group, days=9, **what):
    deadline = now().date() + timedelta(days=days)
    made = groups.assign(learner=teacher, group_id=group.pk, deadline=deadline, now=now(), **what)
    settle()
    return made


@pytest.fixture
def group(learner, stranger):
    made = groups.create_group(learner=learner, name="Class", now=now())
    groups.join_group(learner=stranger, code=made.code, now=now())
    return made


@pytest.fixture
def assignment(learner, stranger, group):
    note = make_note(learner, "uno", deck="Spanish", tags=["most-fail-this"])
    made = assign(learner, group, deck=note.cards.get().deck)
    stranger.refresh_from_db()
    return made


def test_assigning_shares_no_tags(stranger, assignment):
    assert fronts(stranger) == {"uno": "Spanish"}
    assert not stranger.tags.exists()


def test_a_new_deck_does_not_inherit_a_deleted_namesakes_public(learner, stranger):
    first = share(learner, "Week", [("old", "a")])
    take(stranger, first)
    subscribing.rate(learner=stranger, publication_id=first.pk, stars=5, now=now())
    bin_deck(learner=learner, deck=first.deck, now=now())

    second = share(learner, "Week", [("unrelated", "x")])

    assert (second.stars, second.subscriber_count) == (None, 0)
    assert fronts(stranger) == {"old": "Week"}


def test_a_copy_never_returns_into_a_namesake_of_their_own(learner, stranger, group, assignment):
    bin_deck(learner=stranger, deck=stranger.decks.get(), now=now())
    own = share(stranger, "Spanish", [("mine", "x")])

    assign(learner, group, days=30, publication_id=assignment.publication_id)

    own.refresh_from_db()
    assert fronts(stranger) == {"mine": "Spanish", "uno": "Spanish (2)"}
    assert published_notes(own).count() == 1


def test_a_shared_deck_is_not_merged_away(learner, assignment):
    make_note(learner, deck="Other")
    merging = {"learner": learner, "deck": assignment.publication.deck, "merge": True}

    with pytest.raises(Refused, match="Withdraw it"):
        rename_deck(name="Other", **merging)

    assert fronts(learner)["uno"] == "Spanish"


@pytest.mark.parametrize("ending", ["taken off", "withdrawn", "binned", "group deleted"])
def test_the_deadline_goes_with_its_assignment(learner, stranger, group, assignment, ending):
    publication = assignment.publication
    assert stranger.exams.count() == 1

    if ending == "taken off":
        groups.take_off_group(learner=learner, group_id=group.pk, publication_id=publication.pk)
    elif ending == "withdrawn":
        publishing.withdraw(learner=learner, publication_id=publication.pk)
    elif ending == "binned":
        bin_deck(learner=learner, deck=publication.deck, now=now())
    else:
        groups.delete_group(learner=learner, group_id=group.pk)

    assert not stranger.exams.exists()
    assert fronts(stranger) == {"uno": "Spanish"}


def test_assigning_a_deck_does_not_show_who_has_studied_it_before(learner, stranger, group):
    publication = share(make_learner("author"), "Sobriety")
    take(stranger, publication)
    stranger.cards.update(last_review_ms=to_ms(now() - timedelta(days=1)))

    made = assign(learner, group, publication_id=publication.pk)

    [member] = group_progress(learner=learner, assignment_id=made.pk).members
    assert (member.started, member.last_studied) == (0, None)


@pytest.mark.parametrize("still_by_link", [False, True])
def test_what_is_written_after_a_withdrawal_explains_nothing(learner, stranger, still_by_link):
    author = make_learner("author")
    share(author, "Medicine", [("chemotherapy lymphoma", "oncology")])
    for word in ["guitar", "chess", "algebra", "birds", "rivers", "poetry", "sailing", "baking"]:
        share(author, word, [(word, f"{word}ish")])
    take(stranger, share(learner, "Misc"))
    share(learner, "Misc", (), on_site=False, by_link=still_by_link)
    make_note(learner, "my lymphoma", "chemotherapy on monday", deck="Misc")
    settle()
    jobs.run(jobs.enqueue(KIND, None).pk)

    found = recommend(learner=stranger, now=now(), count=10).results

    assert found
    assert not any("lymphoma" in each.reason for each in found)
