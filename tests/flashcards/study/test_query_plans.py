"""A new Django or SQLite can stop using a partial index, and nothing else would fail."""

from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from flashcards import jobs
from flashcards.study.answering import answer_card
from tests.factories import make_cards


@pytest.mark.skipif(connection.vendor != "sqlite", reason="reads SQLite's query plans")
@pytest.mark.parametrize("path", ["/", "/api/next/", "/api/next/?deck={deck}", "/decks/{deck}/"])
def test_the_days_cards_are_read_from_the_partial_indexes(client, learner, path):
    card, *_ = make_cards(learner, 5)
    answer_card(learner=learner, card_id=card.pk, answer_id=uuid4(), grade=1, now=timezone.now())
    jobs.run_waiting()
    client.force_login(learner.user)

    with CaptureQueriesContext(connection) as queries:
        assert client.get(path.format(deck=card.deck_id)).status_code == 200

    with connection.cursor() as cursor:
        plans = [
            str(cursor.execute(f"EXPLAIN QUERY PLAN {query['sql']}").fetchall())
            for query in queries
            if "suspended" in query["sql"].partition("WHERE")[2]
        ]
    assert any("COVERING INDEX card_queue" in plan for plan in plans)
    assert [plan for plan in plans if "flashcards_card_deck_id" in plan] == []
