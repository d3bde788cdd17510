import json

import pytest
from django.core.management import CommandError, call_command, execute_from_command_line

from tests.factories import make_note


def test_cards_prints_a_line_for_each_card_found(learner, stranger, capsys):
    note = make_note(learner, "<b>犬</b>", "dog", stock="reversed", deck="A::B", tags=["pets"])
    make_note(learner, "猫")
    make_note(stranger, "犬")

    call_command("cards", "--user", "owner", "--search", "犬", "--json")

    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert "dog" in first.pop("answer")
    assert first == {
        "guid": note.guid,
        "ord": 0,
        "deck": "A::B",
        "tags": ["pets"],
        "question": "<b>犬</b>",
    }
    assert (second["ord"], second["question"]) == (1, "dog")


def test_cards_points_at_a_mistake(learner):
    with pytest.raises(CommandError, match=r"a is:old\n    \^{6}"):
        call_command("cards", "--user", "owner", "--search", "a is:old")


def test_a_search_may_start_with_a_minus(transactional_db, learner, capsys):
    make_note(learner, "dog", "Hund")
    make_note(learner, "cat")

    execute_from_command_line(["cairn", "cards", "--search", "-cat", "--user", "owner"])

    assert capsys.readouterr().out == "Deck | dog | dog Hund\n"
