"""No route lets one learner read or change what another owns. Later routes are covered too."""

import json
from uuid import uuid4

import pytest
from django.apps import apps
from django.test import Client

from flashcards.models import Learner
from tests.belongings import SECRET, address, all_rows, furnish, routes
from tests.conftest import make_learner
from tests.factories import make_note

# Anyone may open these. Every other route must turn a visitor away.
PUBLIC = {
    "login",
    "health",
    "forgotten-password",
    "reset-password",
    "api-docs",
    "api-schema",
    "manifest",
    "service-worker",
    "offline",
}
PUBLIC |= {"plain-frame", "scripted-frame"}


@pytest.fixture
def owned(learner):
    return furnish(learner)


def body_of(response):
    content = b"".join(response.streaming_content) if response.streaming else response.content
    return content.decode(errors="replace")


def attempts(client, url, ids):
    """Every method, with the given ids under each name that a view might read them by."""
    values = {
        **{name: str(value) for name, value in ids.items() if name.endswith("_id")},
        **{name.removesuffix("_id"): str(value) for name, value in ids.items()},
        **{"name": "Taken", "title": "Taken", "grade": 3, "flag": 2, "suspended": True},
        "date": "2099-01-01",
        "fields": ["Taken", "Taken"],
        "cards": [ids["card_id"]],
        "answer_id": str(uuid4()),
    }
    yield client.get(url)
    yield client.get(url, values)
    yield client.get(url, dict.fromkeys(("q", "search"), f"cid:{ids['card_id']}"))
    yield client.post(url, values, query_params={"deck": ids["deck_id"]})
    for send in (client.post, client.put, client.patch, client.delete):
        yield send(url, json.dumps(values), "application/json")


def test_a_stranger_reads_and_changes_nothing(owned, learner):
    before = all_rows()
    stranger = make_learner("stranger")
    own_card = make_note(stranger).cards.get()
    own = {"deck_id": own_card.deck_id, "card_id": own_card.pk, "note_id": own_card.note_id}
    client = Client()

    for _name, pattern in routes():
        # The owner's rows in the address, then only in what is sent to the stranger's own.
        for url in {address(pattern, owned), address(pattern, {**owned, **own})}:
            client.force_login(stranger.user)
            for response in attempts(client, url, owned):
                assert response.status_code < 500, url
                assert SECRET not in body_of(response), url

    after = all_rows()
    assert {key: after.get(key) for key in before} == before
    for (label, pk), row in after.items():
        if (label, pk) not in before:
            assert SECRET not in str(row), label
            assert not set(references(label, row)) & owned_keys(before), label


def references(label, row):
    for field in apps.get_model(label)._meta.concrete_fields:
        if field.is_relation:
            yield field.related_model._meta.label, row[field.attname]


def owned_keys(rows):
    return {
        key for key, row in rows.items() if row.get("owner_id") or key[0] == Learner._meta.label
    }


def test_the_same_visits_do_show_the_owner_their_things(owned, web):
    showing = {
        name for name, pattern in routes() if SECRET in body_of(web.get(address(pattern, owned)))
    }
    assert showing >= {"home", "deck", "media", "api-notes", "api-card", "api-next", "api-media"}


def test_a_visitor_who_is_not_signed_in_gets_nothing(owned):
    before = all_rows()
    for name, pattern in routes():
        url = address(pattern, owned)
        for response in attempts(Client(), url, owned):
            assert SECRET not in body_of(response), url
            assert name in PUBLIC or response.status_code in (302, 401, 403, 405), url
    after = all_rows()
    assert {key: after.get(key) for key in before} == before
