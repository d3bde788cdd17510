"""The words by which a publication is found."""

from collections import Counter
from collections.abc import Sequence

import regex

from flashcards.bulk import spread
from flashcards.models import FIELD_SEPARATOR
from flashcards.rendering import plain_text, without_cloze
from flashcards.search.patterns import without_accents

SAMPLED_NOTES, SAMPLE_LENGTH = 80, 8000
COUNTED_NOTES, VOCABULARY_LENGTH = 2000, 2000
_MOST_MARKUP = 20_000


_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_MASK = regex.compile(r"image-occlusion:\S*")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


def words_in(text: str) -> list[str]:
    return _WORD.findall(without_accents(text.casefold()))


def searchable(text: str) -> str:
    return "".join(f" {word}" for word in words_in(text))


def pattern_for(word: str) -> str:
    """Matches `searchable` text at the start of a word or, in a script without spaces, anywhere."""
    return f"%{word}%" if _UNSPACED.match(word) else f"% {word}%"


def field_texts(content: str) -> list[str]:
    """What each field that says anything says."""
    fields = (without_cloze(field[:_MOST_MARKUP]) for field in content.split(FIELD_SEPARATOR))
    texts = (_MASK.sub("", plain_text(field, media=False)).strip() for field in fields)
    return [text for text in texts if text]


def sample_of(contents: Sequence[str]) -> str:
    chosen = spread(contents, SAMPLED_NOTES)
    length = SAMPLE_LENGTH // max(1, len(chosen)) - 1
    return "\n".join(" ".join(field_texts(content))[:length] for content in chosen)


def vocabulary_of(contents: Sequence[str]) -> str:
    texts = (" ".join(field_texts(content)) for content in spread(contents, COUNTED_NOTES))
    counts = Counter(word for text in texts for word in dict.fromkeys(words_in(text)))
    return "".join(f" {word}" for word, _notes in counts.most_common())[:VOCABULARY_LENGTH]
