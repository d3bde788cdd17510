"""Cards as the study page holds them: a few for the sitting, or a stock for two days offline."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache
from hashlib import blake2b
from typing import Any

import msgspec
from django.utils.translation import gettext as _

from flashcards.bulk import chunks
from flashcards.days import to_ms
from flashcards.errors import Refused
from flashcards.library.display import card_payloads
from flashcards.models import Card, Learner
from flashcards.models.look_alikes import listed_ids
from flashcards.search import find_cards
from flashcards.study.modes import Hand, Request, mode_named, planned_hand
from flashcards.study.queue import Outcome
from flashcards.study.workload import Scope, workload
from flashcards.templatetags.cairn import percent, span

STOCK_CARDS_A_DAY = 2000
# The device tells one day from the next by these many ends of days.
_DAYS_TOLD = 14

type Json = dict[str, Any]


def sitting_pack(
    *,
    learner: Learner,
    query: Mapping[str, str],
    began_ms: int | None,
    more: bool,
    have: frozenset[str],
    now: datetime,
) -> Json:
    # "Study more" after practice goes round again.
    began_ms = to_ms(now) if more or began_ms is None else began_ms
    try:
        scope, title = scope_of(learner, query, now)
        mode = mode_named(query.get("mode", ""))
        hand = mode.deal(Request(learner, scope, query, began_ms, more, now))
    except Refused as refusal:
        return _pack(learner, [Hand([], 0, 0)], have, now) | {"problem": str(refusal)}
    if query.get("mode") == "practice":
        title = _("Practice: %s") % title
    elif query.get("mode") == "sprint":
        title = _("Sprint: %s") % title
    return _pack(learner, [hand], have, now) | {"title": title, "began_ms": began_ms}


def stock_pack(*, learner: Learner, have: frozenset[str], now: datetime) -> Json:
    today = workload(learner=learner, now=now)
    hands = [planned_hand(work, now, STOCK_CARDS_A_DAY) for work in (today, today.tomorrow())]
    decks = learner.decks.order_by("key").values_list("pk", "name")
    return _pack(learner, hands, have, now) | {
        "title": _("All decks"),
        "minutes_tomorrow": hands[1].minutes,
        "decks": [{"id": pk, "name": name, "family": today.tree.under(pk)} for pk, name in decks],
    }


def scope_of(learner: Learner, query: Mapping[str, str], now: datetime) -> tuple[Scope, str]:
    """What a study page's query asks for, and its title."""
    deck_id, search = query.get("deck", ""), query.get("search", "")
    cards = find_cards(learner=learner, query=search, now=now) if search else None
    if not deck_id:
        return Scope(cards=cards), query.get("title", "")[:100] or search or _("All decks")
    is_id = deck_id.isdecimal() and len(deck_id) < 18
    deck = learner.decks.filter(pk=int(deck_id)).first() if is_id else None
    if deck is None:
        raise Refused(_("That deck no longer exists."))
    return Scope(deck.pk, cards), deck.levels[-1]


def _pack(learner: Learner, hands: Sequence[Hand], have: frozenset[str], now: datetime) -> Json:
    """`hands` are today's and, perhaps, tomorrow's."""
    calendar = learner.calendar
    today = calendar.today(now)
    dealt = [(today + n, hand, each) for n, hand in enumerate(hands) for each in hand.cards]
    payloads = card_payloads(learner=learner, cards=[each.card for _day, _hand, each in dealt])
    siblings, look_alikes = _kin_by_note({each.card.note_id for _day, _hand, each in dealt})
    parts, wording, cards = _Parts(have), _Wording(), []
    for (day, hand, each), payload in zip(dealt, payloads, strict=True):
        card = each.card
        others = {pk: until for pk, until in siblings[card.note_id].items() if pk != card.pk}
        cards.append(
            {
                "id": card.pk,
                "note": card.note_id,
                "look_alikes": listed_ids(look_alikes.get(card.note_id)),
                "deck": card.deck_id,
                "flag": card.flag,
                "day": day,
                "due_ms": hand.steps.get(card.pk),
                "status": wording.status(each.box, each.recall),
                "outcomes": wording.outcomes(each.outcomes),
                "face": parts.add({**payload, "css": ""}),
                "style": parts.add(payload["css"]),
                # Only those that would change, so that undo leaves the rest as they were.
                "siblings": {
                    "suspend": list(others),
                    "bury": [pk for pk, until in others.items() if until <= to_ms(now)],
                },
            }
        )
        if caption := hand.captions.get(card.pk):
            gone = [{"label": label, "seconds": 0, "days": 1} for label in caption.buttons]
            cards[-1] |= {"status": caption.status, "outcomes": gone}
    return {
        "today": today,
        "day_ends": [calendar.start_ms(today + n + 1) for n in range(_DAYS_TOLD)],
        "cards": cards,
        "parts": parts.unsent,
        "beyond": hands[0].count - len(hands[0].cards),
        "minutes": hands[0].minutes,
        "minutes_per_card": sum(h.minutes for h in hands) / max(1, sum(h.count for h in hands)),
    }


def _kin_by_note(note_ids: set[int]) -> tuple[dict[int, dict[int, int]], dict[int, str | None]]:
    """Each note's unsuspended cards with the time until which each is buried; its look-alikes."""
    look_alikes: dict[int, str | None] = {}
    found: dict[int, dict[int, int]] = defaultdict(dict)
    for ids in chunks(note_ids):
        # The notes are the learner's already, and naming the owner sends SQLite the slow way.
        cards = Card.objects.filter(note__in=ids, suspended=False)
        columns = "note", "pk", "buried_until_ms", "note__look_alikes__others"
        for note_id, pk, until_ms, others in cards.values_list(*columns):
            found[note_id][pk], look_alikes[note_id] = until_ms, others
    return found, look_alikes


class _Parts:
    """Faces and styles go by their digest, so that a device is sent each only once."""

    def __init__(self, have: frozenset[str]) -> None:
        self.have = have
        self.unsent: dict[str, msgspec.Raw] = {}

    def add(self, part: object) -> str:
        encoded = msgspec.json.encode(part)
        digest = blake2b(encoded, digest_size=8).hexdigest()
        if digest not in self.have:
            self.unsent[digest] = msgspec.Raw(encoded)
        return digest


class _Wording:
    """A stock has tens of thousands of labels but few different ones, and translating is slow."""

    def __init__(self) -> None:
        self.span = cache(span)
        self.new, self.seen = _("New card"), _("Box %(box)d · %(recall)s chance of recall")

    def status(self, box: int | None, recall: float | None) -> str:
        return self.new if box is None else self.seen % {"box": box, "recall": percent(recall)}

    def outcomes(self, outcomes: list[Outcome]) -> list[Json] | None:
        return [self._outcome(outcome) for outcome in outcomes] or None

    def _outcome(self, outcome: Outcome) -> Json:
        seconds, days = outcome["seconds"], outcome["days"]
        told: Json = {"label": self.span(days + seconds / 86_400)}
        if seconds:
            told |= {"seconds": seconds, "next": self.outcomes(outcome.get("then", []))}
        else:
            told["days"] = days
        # A card that returns later than tomorrow is fetched afresh by then.
        if days <= 1:
            told["status"] = self.status(outcome["box"], outcome["recall"])
        return told
