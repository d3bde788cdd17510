from itertools import pairwise
from uuid import uuid4

import pytest
from django.utils import timezone

from flashcards.library.cards import suspend_cards
from flashcards.memory import Grade
from flashcards.models import ArrivalLimit, Phase, Review
from flashcards.study.answering import answer_card, undo_answer
from flashcards.study.packs import sitting_pack
from flashcards.study.sprints import sprint_state, start_sprint

SECONDS = 5


class Sitting:
    """Asks for cards as the study page does."""

    def __init__(self, term, deck, minutes):
        self.term, self.learner, self.deck = term, term.learner, deck
        start_sprint(learner=self.learner, deck_id=deck.pk, minutes=minutes, now=timezone.now())

    def cards(self, more=False):
        query = {"mode": "sprint", "deck": str(self.deck.pk)}
        options = {"began_ms": None, "more": more, "have": frozenset(), "now": timezone.now()}
        return sitting_pack(learner=self.learner, query=query, **options)["cards"]

    def network(self):
        return sprint_state(learner=self.learner, deck_id=self.deck.pk, now=timezone.now()).network

    def answer(self, card, grade=Grade.GOOD):
        self.term.clock.shift(SECONDS)
        return answer_card(
            learner=self.learner,
            card_id=card["id"],
            answer_id=uuid4(),
            grade=grade,
            duration_ms=SECONDS * 1000,
            kind=Review.Kind.SPRINT,
            now=timezone.now(),
        )

    def run(self):
        answers = []
        while cards := self.cards():
            answers.append(self.answer(cards[0], Grade.GOOD if len(answers) % 7 else Grade.AGAIN))
            if len(cards) == 2 and (then := self.cards()):
                assert then[0]["id"] == cards[1]["id"]
        return answers


@pytest.fixture
def deck(term):
    term.add(5, "Other")
    deck = term.add(60)
    term.wake()
    return deck


def test_a_sprint_fills_its_minutes_and_its_answers_count(term, deck):
    sitting = Sitting(term, deck, minutes=5)

    answers = sitting.run()

    network = sitting.network()
    assert len(answers) == 5 * 60 / SECONDS
    assert all(a.card_id != b.card_id for a, b in pairwise(answers))
    assert {answer.card.deck for answer in answers} == {deck}
    assert network.mastered
    assert 3 <= network.in_play <= network.most_in_play
    for card in deck.cards.filter(pk__in=network.mastered):
        assert (card.phase, card.reps >= 6, card.strength > 0) == (Phase.REVIEW, True, True)
    assert term.work().spent_seconds == 5 * 60
    assert sitting.cards(more=True)


def test_undo_and_suspend_reach_the_boxes(term, deck, learner):
    sitting = Sitting(term, deck, minutes=5)
    for _ in range(5):
        sitting.answer(sitting.cards()[0])
    card, boxes = sitting.cards()[0], sitting.network().boxes

    undo_answer(learner=learner, answer_id=sitting.answer(card).answer_id, now=timezone.now())
    assert sitting.network().boxes == boxes
    assert sitting.cards()[0]["id"] == card["id"]

    in_play = [pk for box in boxes for pk in box]
    suspend_cards(learner=learner, card_ids=in_play, suspended=True)
    assert sitting.cards()[0]["id"] not in in_play


def test_a_sprint_obeys_the_limit_on_new_cards_and_then_turns_to_seen_ones(term, deck, learner):
    ArrivalLimit.objects.create(learner=learner, new_per_day=2)
    first = {answer.card_id for answer in Sitting(term, deck, minutes=30).run()}
    assert len(first) == 2

    assert {answer.card_id for answer in Sitting(term, deck, minutes=30).run()} == first


def test_the_page_starts_a_sprint_and_offers_to_carry_on(term, deck, client):
    client.force_login(term.learner.user)
    url = f"/sprint/?deck={deck.pk}"

    started = client.post(url, {"minutes": 10})
    term.clock.shift(120)

    assert started.url == f"/study/?deck={deck.pk}&mode=sprint"
    assert "Carry on, 8 min left" in client.get(url).text
    assert "Choose how many minutes" in client.post(url, {"minutes": 0}, follow=True).text
