import json
import re
from datetime import timedelta
from uuid import uuid4

import pytest
from django.contrib.staticfiles import finders
from django.utils import timezone

from flashcards import jobs
from flashcards.days import to_ms
from flashcards.library.notes import update_note
from flashcards.models import ArrivalLimit
from flashcards.study.changes import collection_changed
from flashcards.study.modes import HAND_SIZE
from tests.belongings import all_rows
from tests.factories import make_cards, make_note


def change(kind, *, ago=timedelta(), **fields):
    made_ms = to_ms(timezone.now() - ago)
    clock = {"device_ms": made_ms, "offset_ms": 0, "contact_ms": made_ms - 1000}
    return {"type": kind, "id": uuid4().hex, "clock": clock, **fields}


def answer(card, grade=4, **fields):
    return change("answer", card=card.pk, grade=grade, duration_ms=3000, **fields)


@pytest.fixture
def post(web, learner):
    def send(*changes, owner=learner.device_key, **want):
        body = {"owner": owner, "device_ms": to_ms(timezone.now()), "changes": changes}
        return web.post("/study/sync/", {**body, "want": want}, "application/json")

    return send


def ids_of(response):
    return [card["id"] for card in response.json()["pack"]["cards"]]


def test_a_pack_is_kept_only_until_a_limit_changes(post, learner):
    first, second, *_rest = make_cards(learner, 5)
    jobs.run_waiting()
    version = post().json()["pack"]["version"]
    assert post(answer(first), keep=version).json()["pack"] == {"kept": True}

    ArrivalLimit.objects.create(learner=learner, new_per_day=2)
    collection_changed(learner)

    assert ids_of(post(answer(second), keep=version)) == []
    jobs.run_waiting()
    assert ids_of(post(keep=version)) == []


def test_a_whole_batch_sent_twice_counts_once(post, learner):
    first, second = make_cards(learner, 2)
    undone = answer(second)
    batch = [
        answer(first),
        undone,
        change("undo", answer=undone["id"]),
        change("note", front="Jotted", back="", deck=0),
    ]
    post(*batch)
    log, notes = list(learner.log.values()), list(learner.notes.values())

    assert post(*batch).json()["refused"] == []
    assert (list(learner.log.values()), list(learner.notes.values())) == (log, notes)
    assert [review.card for review in learner.reviews] == [first]
    assert learner.cards.get(deck__name="Jotted notes").note.fields == ["Jotted", ""]


@pytest.mark.parametrize(
    "fields",
    [
        {"type": "dance"},
        {"grade": 9},
        {"card": 2**70},
        {"mode": "unknown"},
        {"type": "undo", "answer": uuid4().hex},
        {"type": "flag", "flag": 99},
        {"type": "note", "front": " ", "back": "", "deck": 0},
    ],
)
def test_a_bad_change_is_reported_and_holds_up_no_other(post, learner, fields):
    bad, good = make_cards(learner, 2)

    reply = post(answer(bad) | fields, answer(good)).json()

    assert len(reply["refused"]) == 1
    assert [review.card for review in learner.reviews] == [good]


@pytest.mark.parametrize("body", [b"", b"[]", b"\xff", b'{"changes": [' + b"[" * 100_000])
def test_a_malformed_request_is_refused(web, body):
    assert web.post("/study/sync/", body, "application/json").status_code == 400


def test_a_tab_left_open_by_another_learner_is_sent_to_sign_in(post, learner, stranger):
    jotting = change("note", front="Theirs", back="", deck=0)

    assert post(jotting, owner=stranger.device_key).status_code == 302
    assert not learner.notes.exists()


def test_a_strangers_cards_can_be_neither_fetched_nor_changed(post, web, stranger):
    [card] = make_cards(stranger, 1)
    before = all_rows()

    reply = post(
        answer(card),
        change("bury", cards=[card.pk], on=True),
        change("suspend", cards=[card.pk], on=True),
        change("flag", card=card.pk, flag=1),
        change("note", front="Mine", back="", deck=card.deck_id),
        query={"deck": str(card.deck_id)},
    )

    assert ids_of(reply) == []
    assert web.get(f"/study/?deck={card.deck_id}").status_code == 404
    assert all_rows().items() >= before.items()
    assert (card.log.count(), card.deck.cards.count()) == (0, 1)


def test_a_card_buried_offline_yesterday_is_back_today(post, learner):
    yesterday, today = make_cards(learner, 2)

    reply = post(
        change("bury", cards=[yesterday.pk], on=True, ago=timedelta(days=1)),
        change("bury", cards=[today.pk], on=True),
    )

    assert ids_of(reply) == [yesterday.pk]


def test_a_face_is_sent_again_only_once_it_has_changed(post, learner):
    note = make_note(learner)
    have = list(post().json()["pack"]["parts"])
    assert post(have=have).json()["pack"]["parts"] == {}

    update_note(learner=learner, note=note, fields=["Mended", None], now=timezone.now())

    [face] = post(have=have).json()["pack"]["parts"].values()
    assert face["question"]["html"] == "Mended"


def test_a_mistaken_search_says_what_is_wrong(post):
    pack = post(query={"search": "(unclosed"}).json()["pack"]

    assert pack["cards"] == []
    assert pack["problem"]


def test_practice_shuffles_every_card_once_and_then_goes_round_again(post, learner):
    cards = {card.pk: card for card in make_cards(learner, HAND_SIZE + 5)}
    sitting = {"query": {"mode": "practice"}, "began_ms": to_ms(timezone.now()) - 2000}
    seen, reply = [], post(**sitting)
    while hand := ids_of(reply):
        seen += hand
        reply = post(*(answer(cards[pk], mode="practice") for pk in hand), **sitting)

    assert seen != sorted(seen)
    assert sorted(seen) == sorted(cards)
    assert not learner.cards.filter(reps__gt=0).exists()
    assert len(ids_of(post(**sitting, more=True))) == HAND_SIZE


def test_a_stock_holds_two_days_in_a_number_of_queries_that_does_not_grow(
    post, learner, django_assert_max_num_queries
):
    make_cards(learner, 80)

    with django_assert_max_num_queries(60):
        pack = post(stock=True).json()["pack"]

    assert {card["day"] - pack["today"] for card in pack["cards"]} == {0, 1}
    assert len({card["id"] for card in pack["cards"]}) == len(pack["cards"])
    assert pack["minutes_tomorrow"] > 0


def test_the_worker_keeps_every_file_that_the_offline_pages_name(web, settings):
    worker = web.get("/service-worker.js").content.decode()
    kept = json.loads(re.search(r"const APP = (.*);", worker)[1])["assets"]
    pages = b"".join(web.get(url).content for url in ("/study/", "/offline/")).decode()
    named = set(re.findall(r'"(/static/[^"#]+)', pages))

    assert {url for url in named if "icon-apple" not in url} <= set(kept)
    for url in kept:
        assert finders.find(url.removeprefix(settings.STATIC_URL).lstrip("/")) or (
            web.get(url).status_code == 200
        )
