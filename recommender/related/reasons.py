"""Why a note is shown as related, in a few words."""

from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _

from flashcards.bulk import rows_by_id
from flashcards.models import Deck, Learner, Tag
from recommender.related.core.ranking import Match
from recommender.related.core.records import Kind, kind_and_id
from recommender.related.shelf import Shelved
from recommender.text import spellings, word_columns

_NEARLY_THE_SAME = 0.85
_SIMILAR_MEANING = 0.35
_MOST_WORDS, _MOST_REASONS = 3, 2
# A shared word is a reason when it is at least this rare, beside the rarest of the note's own.
_TELLING_RARITY = 0.4


def explain(
    learner: Learner,
    shelved: Shelved,
    text: str,
    matches: Sequence[Match],
    texts: Mapping[int, str],
    *,
    searching: bool,
) -> list[str]:
    written = spellings(text)
    rarities = shelved.index.space.rarity[word_columns(list(written))].tolist()
    least = _TELLING_RARITY * max(rarities, default=0)
    telling = [
        word for rarity, word in sorted(zip(rarities, written, strict=True)) if rarity >= least
    ]
    hubs = _describe_hubs(learner, {hub for m in matches for hub in _best_hub(m)}, shelved)
    mention, sentences = _("Mentions %s") if searching else _("Both mention %s"), []
    for match in matches:
        theirs, shared = spellings(texts[match.id]), list[str]()
        for word in reversed(telling):
            # A script without spaces has overlapping words, of which one is enough.
            if word in theirs and (word.isascii() or not _overlaps(written[word], shared)):
                shared.append(written[word])
        hub = next(iter(_best_hub(match)), 0)
        reasons = [
            match.words >= _NEARLY_THE_SAME and _("Nearly the same words"),
            0 < match.words < _NEARLY_THE_SAME
            and shared
            and mention % ", ".join(f"“{word}”" for word in shared[:_MOST_WORDS]),
            match.meaning >= _SIMILAR_MEANING and not shared and _("Similar in meaning"),
            hub < Kind.DECK.key(0) and hubs.get(hub),
        ]
        given = [reason for reason in reasons if isinstance(reason, str)][:_MOST_REASONS]
        sentences.append(" · ".join(given) or hubs.get(hub) or _fallback(match))
    return sentences


def _best_hub(match: Match) -> list[int]:
    """A shared deck says least, since most related notes have one."""
    return sorted(match.shared_hubs, key=lambda hub: hub >= Kind.DECK.key(0))[:1]


def _overlaps(word: str, others: list[str]) -> bool:
    return len(word) <= 2 and any(set(word) & set(other) for other in others)


def _fallback(match: Match) -> str:
    return _("Similar in spelling") if match.words > match.meaning else _("On a similar subject")


def _describe_hubs(learner: Learner, keys: set[int], shelved: Shelved) -> dict[int, str]:
    def ids(kind: Kind) -> list[int]:
        return [pk for its_kind, pk in map(kind_and_id, keys) if its_kind == kind]

    said = {}
    for pk, tag in rows_by_id(Tag, ids(Kind.TAG), "owner_id + 0 = %s", learner.pk).items():
        said[Kind.TAG.key(pk)] = _("Both tagged %s") % tag.leaf_name
    for pk, deck in rows_by_id(Deck, ids(Kind.DECK), "owner_id + 0 = %s", learner.pk).items():
        said[Kind.DECK.key(pk)] = _("Both in %s") % deck.leaf_name
    for pk in ids(Kind.SOURCE):
        said[Kind.SOURCE.key(pk)] = _("From the same source")
    for key in keys & shelved.labels.keys():
        is_event = kind_and_id(key)[0] == Kind.EVENT
        wording = _("Both go with %s") if is_event else _("Both involve %s")
        said[key] = wording % shelved.labels[key]
    return said
