from datetime import timedelta
from uuid import uuid4

from django.utils import timezone

from flashcards.study.answering import answer_card
from tests.factories import make_cards


def test_pages_give_each_answer_once_and_oldest_first_even_when_times_are_equal(api, learner):
    cards, now = make_cards(learner, 6), timezone.now()
    for card, minutes_ago in zip(cards, [1, 5, 5, 5, 9, 5], strict=True):
        made = {"answer_id": uuid4(), "answered_at": now - timedelta(minutes=minutes_ago)}
        answer_card(learner=learner, card_id=card.pk, grade=3, now=now, **made)

    listed, address = [], "/api/answers/?page_size=2"
    while address:
        page = api.get(address).json()
        listed += [answer["card"] for answer in page["results"]]
        address = page["next"]

    assert listed == [cards[place].pk for place in (4, 1, 2, 3, 5, 0)]
