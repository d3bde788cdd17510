"""Words and character n-grams of any script, hashed, weighed by rarity and projected."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

from flashcards.rendering import plain_text, without_cloze

MOST_CHARACTERS = 1500
_BITS = 19
FEATURES = 1 << _BITS
# A word has several n-grams, which together should count about as much as it does.
_GRAM_WEIGHT = 0.5
_GRAM_LENGTH = 4
_MOST_MARKUP = 50_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_POWERS = np.cumprod(np.full(64, 0x100000001B3, np.uint64))

_MASK = regex.compile(r"image-occlusion:\S*")
# Latin, Greek and Cyrillic accents, and Hebrew and Arabic vowel signs, which writers may leave out.
_OPTIONAL_MARKS = regex.compile("[\u0300-\u036f\u0591-\u05bd\u0640\u064b-\u065f\u0670]+")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_UNSPACED_RUN = regex.compile(f"{_UNSPACED}+")
_HAN = regex.compile(r"\p{Han}")
_SHORT_BUT_TELLING = regex.compile(r"\p{Han}|\p{L}\p{Lu}")
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")
_ASCII_GAPS = {code: " " for code in range(128) if not chr(code).isalnum()}
# A new collection has no counts by which to tell these from words that mean something.
FUNCTION_WORDS = frozenset(
    """
    about above after again all also and another any anyone are because been before being below
    best between both but called can cannot could define definition describe did difference
    different does doing don done down during each example explain few first for from get give
    good had happen happens has have her here him his how however into its just know like made
    main make many may mean means meant might more most much must name need nor not now off once
    one only other our out over own same second she should some source such than that the their
    them then there these they thing this those three through too two type types under until use
    used uses using very want was way were what when where which while who whom whose why will
    with within without would yes you your
    como cómo con cual cuál cuando del donde dónde es esta este las los más para pero por que qué
    quién significa son sus una uno
    aux avec ces comment dans des elle est les par pas pour quel quelle qui quoi sont sur une
    auf aus das dem den der die ein eine einer für heißt ist mit nicht sich sind und von warum
    welche wer wie wird
    che della dos não per uma
    إلى التي الذي على عن في ماذا هذا هذه
    для как это что
    """.split()  # noqa: SIM905
)


def note_text(fields: Sequence[str]) -> str:
    """What a note says, on one line, without markup, cloze marks, masks or file names."""
    plain = (plain_text(without_cloze(field[:_MOST_MARKUP]), media=False) for field in fields)
    text = " ".join(filter(None, plain))
    return (_MASK.sub("", text).strip() if "image-occlusion:" in text else text)[:MOST_CHARACTERS]


def fold(text: str) -> str:
    """The same for spellings that differ in case, width, accents or vowel signs."""
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold()


def words(text: str) -> list[str]:
    """Folded words. A script without spaces gives its pairs of letters, and each Han character."""
    if text.isascii():
        return text.lower().translate(_ASCII_GAPS).split()
    return _WORD.findall(_UNSPACED_RUN.sub(_spaced, fold(text)))


def spellings(text: str) -> dict[str, str]:
    """The words that are worth showing to a reader, each as it is written, by its folded form."""
    written = _WORD.findall(_UNSPACED_RUN.sub(_spaced, text))
    return {
        word.lower() if word.isascii() else fold(word): word
        for word in written
        if (len(word) > 2 and word[0].isalpha()) or _SHORT_BUT_TELLING.match(word)
        if word.lower() not in FUNCTION_WORDS
    }


def _spaced(run: regex.Match[str]) -> str:
    letters = run[0]
    pairs = [letters[at : at + 2] for at in range(len(letters) - 1)]
    return f" {' '.join([*pairs, *_HAN.findall(letters)] or [letters])} "


@dataclass(frozen=True)
class Features:
    """A sparse matrix with a row for each text, in order of row and then column."""

    count: int
    rows: NDArray[np.int64]
    columns: NDArray[np.int64]
    values: NDArray[np.float32]

    def frequencies(self) -> NDArray[np.int64]:
        """How many of the texts have each feature."""
        return np.bincount(self.columns, minlength=FEATURES)

    def weighed(self, rarity: NDArray[np.float16]) -> Features:
        """TF-IDF rows of length 1."""
        values = self.values * rarity[self.columns]
        lengths = np.sqrt(np.bincount(self.rows, values**2, self.count), dtype=np.float32)
        return Features(self.count, self.rows, self.columns, values / lengths[self.rows])

    def projected(self, width: int) -> NDArray[np.float32]:
        """Each feature adds to one dimension with a sign, which keeps dot products on average."""
        mixed = (self.columns.astype(np.uint64) * _MIXER) ^ np.uint64(0x5851F42D4C957F2D)
        mixed = (((mixed ^ (mixed >> np.uint64(29))) * _MIXER) >> np.uint64(33)).astype(np.int64)
        signed = np.where(mixed & 1, self.values, -self.values)
        sums = np.bincount(self.rows * width + (mixed >> 1) % width, signed, self.count * width)
        return sums.reshape(self.count, width).astype(np.float32)

    def dot_first(self) -> NDArray[np.float64]:
        """The dot product of each row with the first."""
        first = np.zeros(FEATURES, np.float32)
        size = np.searchsorted(self.rows, 1)
        first[self.columns[:size]] = self.values[:size]
        products = np.bincount(self.rows, self.values * first[self.columns], self.count)
        return products.astype(np.float64)


def featurise(texts: Sequence[str]) -> Features:
    """Logarithmic counts of each text's words, and of the n-grams within its words."""
    lines = [" ".join(["", *words(text[:MOST_CHARACTERS])]) for text in texts]
    codes = _codes("".join(lines))
    row_at = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
    gaps = np.flatnonzero(codes == ord(" "))

    places = max(0, len(codes) - _GRAM_LENGTH + 1)
    grams, within_word = np.zeros(places, np.uint64), np.ones(places, bool)
    for offset in range(_GRAM_LENGTH):
        letters = codes[offset : offset + places]
        grams += letters * _POWERS[offset]
        if 0 < offset < _GRAM_LENGTH - 1:
            within_word &= letters != ord(" ")

    # The lowest bit of a column tells an n-gram from a word.
    of_words = row_at[gaps[:-1]] << _BITS | _word_columns(codes, gaps)
    of_grams = row_at[:places][within_word] << _BITS | _columns(grams[within_word]) | 1
    keys, counts = np.unique(np.concatenate([of_words, of_grams]), return_counts=True)
    values = (1 + np.log(counts)) * np.where(keys & 1, _GRAM_WEIGHT, 1)
    return Features(len(texts), keys >> _BITS, keys & (FEATURES - 1), values.astype(np.float32))


def word_columns(folded_words: Sequence[str]) -> NDArray[np.int64]:
    """The feature of each whole word."""
    codes = _codes(" ".join(["", *folded_words]))
    return _word_columns(codes, np.flatnonzero(codes == ord(" ")))


def rarity_of(frequencies: NDArray[np.int64], texts: int) -> NDArray[np.float16]:
    """Smoothed inverse document frequencies."""
    rarity: NDArray[np.float16] = np.log((texts + 2) / (frequencies + 1)).astype(np.float16)
    return rarity + np.float16(0.1)


def _codes(line: str) -> NDArray[np.uint64]:
    return np.frombuffer(f"{line} ".encode("utf-32-le"), np.uint32).astype(np.uint64)


def _word_columns(codes: NDArray[np.uint64], gaps: NDArray[np.int64]) -> NDArray[np.int64]:
    places = np.arange(len(codes) - 1) - np.repeat(gaps[:-1], np.diff(gaps))
    terms = codes[:-1] * _POWERS[places % len(_POWERS)]
    return _columns(np.add.reduceat(terms, gaps[:-1])) & ~1


def _columns(hashes: NDArray[np.uint64]) -> NDArray[np.int64]:
    mixed = (hashes ^ (hashes >> np.uint64(31))) * _MIXER
    return (mixed >> np.uint64(64 - _BITS)).astype(np.int64)
