"""What many notes have in common, for tagging a deck or the notes in it."""

from collections import Counter
from collections.abc import Sequence

from recommender.tags.core.history import History
from recommender.tags.core.inventing import Phrases, key_phrases, loosely, usual_joiner

_PHRASES_PER_TEXT = 20
_FEWEST_TEXTS = 3
# A phrase in more of the texts than this is a part of their template, as in "Translate: ...".
_MOST_SHARE = 0.6
# A pair of words stands for one of them when it accounts for this much of that word's use.
_PAIR_SHARE = 0.6


def recurring_phrases(history: History, texts: Sequence[str]) -> list[list[str]]:
    """For each text, as tags, its key phrases that others have too; the most telling first."""
    found = _spelled_alike([key_phrases(t, history.word_rarity, _PHRASES_PER_TEXT) for t in texts])
    counts = Counter(phrase for phrases in found for phrase in phrases)
    most = max(_MOST_SHARE * len(texts), 2 * _FEWEST_TEXTS)
    kept = {phrase for phrase, count in counts.items() if _FEWEST_TEXTS <= count <= most}
    for pair in [phrase for phrase in kept if len(phrase) == 2]:
        kept -= {(word,) for word in pair if counts[pair] >= _PAIR_SHARE * counts[word,]}
    joiner = usual_joiner(history.names)
    return [
        [
            history.tag_for(joiner.join(phrase))
            for phrase in sorted(phrases, key=lambda p: -phrases[p] * counts[p] ** 0.5)
            if phrase in kept
        ]
        for phrases in found
    ]


def _spelled_alike(found: list[Phrases]) -> list[Phrases]:
    """With "cell" and "cells" both as whichever is the more common."""
    usual: dict[str, tuple[str, ...]] = {}
    for phrase, _count in Counter(phrase for each in found for phrase in each).most_common():
        usual.setdefault(loosely("".join(phrase)), phrase)
    return [{usual[loosely("".join(p))]: score for p, score in each.items()} for each in found]


def subjects(tags_of_notes: Sequence[Sequence[str]], phrases: Sequence[Sequence[str]]) -> list[str]:
    """Tags for a set of notes, the best first: what covers many of them, then their phrases."""
    covered: Counter[str] = Counter()
    for tags in tags_of_notes:
        paths = [tag.split("::") for tag in tags]
        covered.update({"::".join(path[: n + 1]) for path in paths for n in range(len(path))})
    # "Physics::Waves" says more than "Physics" about notes that all have both.
    broader = {
        above
        for name, count in covered.items()
        if (above := name.rpartition("::")[0]) and count == covered[above]
    }
    scores = {
        name: 2 * count for name, count in covered.items() if count > 1 and name not in broader
    }
    for name, count in Counter(name for each in phrases for name in each[:3]).items():
        scores.setdefault(name, count)
    fewest = max(2, len(tags_of_notes) / 30)
    return sorted(
        (name for name in scores if scores[name] >= fewest), key=lambda n: (-scores[n], n)
    )
