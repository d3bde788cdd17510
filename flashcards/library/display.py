"""From stored cards to what the card frame shows."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache, partial
from itertools import chain
from typing import Any, TypedDict
from urllib.parse import quote, unquote

from django.core.files.storage import default_storage
from django.db.models import prefetch_related_objects
from django.utils.translation import gettext

from flashcards.bulk import chunks
from flashcards.models import Card, Deck, Learner, MediaFile, NoteTag, NoteType
from flashcards.models.library import name_key
from flashcards.rendering import NoteTypeLike, RenderedCard, Side, render_card
from flashcards.rendering.latex import other_format
from flashcards.rendering.media import names_in_helper
from flashcards.rendering.styles import native_style

_HELPER_BYTES_READ = 500_000

# Gives those of the named files that it has.
type FileSource = Callable[[Iterable[str]], dict[str, MediaFile]]


class SidePayload(TypedDict):
    html: str
    # In playing order: {"name"} for a file, {"text", "language", "voices", "speed"} for speech.
    sounds: list[dict[str, Any]]


class CardPayload(TypedDict):
    """Safe as JSON. Its HTML and CSS are a stranger's, and belong only in the card frame."""

    id: int
    ordinal: int
    deck_id: int | None
    question: SidePayload
    answer: SidePayload
    css: str
    # Whether the card takes the site's own fonts and colours.
    native: bool
    typed: dict[str, Any] | None
    # The address of each file that the card uses and the learner has.
    media: dict[str, str]
    scripted: bool
    # "none", "blocked" or "allowed".
    remote_images: str
    error: str


@dataclass(frozen=True, slots=True)
class _Showing:
    card_id: int
    ordinal: int
    deck: Deck | None
    css: str
    render: Callable[..., RenderedCard]


def card_payloads(*, learner: Learner, cards: Iterable[Card]) -> list[CardPayload]:
    """In the order given, in a fixed number of queries.

    Cards fetched with `select_related("note__note_type", "deck")` need at most two.
    """
    cards = list(cards)
    prefetch_related_objects(cards, "note__note_type", "deck")
    tags = _tags_shown(cards)
    showings = [
        _showing(
            card.note.note_type,
            card.note.fields,
            tags[card.note_id],
            card.ordinal,
            card.deck,
            card_id=card.pk,
            flag=card.flag,
        )
        for card in cards
    ]
    return _payloads(showings, partial(own_files, learner), media_url)


def preview_payloads(
    *,
    learner: Learner,
    note_type: NoteType,
    fields: Sequence[str],
    ordinals: Iterable[int],
    tags: Sequence[str] = (),
    deck: Deck | None = None,
) -> list[CardPayload]:
    """The cards that a note would have; neither it nor its type need be saved."""
    showings = [_showing(note_type, fields, tags, n, deck) for n in ordinals]
    return _payloads(showings, partial(own_files, learner), media_url)


def foreign_payloads(
    *,
    note_type: NoteTypeLike,
    fields: Sequence[str],
    tags: Sequence[str],
    ordinals: Iterable[int],
    files: FileSource,
    address_of: Callable[[MediaFile], str],
) -> list[CardPayload]:
    """The cards of someone else's note, which can show no file but those in `files`."""
    showings = [_showing(note_type, fields, tags, n, None) for n in ordinals]
    return _payloads(showings, files, address_of)


def media_url(file: MediaFile, under: str = "/media/") -> str:
    return f"{under}{quote(file.name, safe='')}?v={file.sha1[:12]}"


def media_urls(learner: Learner, names: Iterable[str]) -> dict[str, str]:
    files = _files(partial(own_files, learner), names)
    return {name: media_url(file) for name, file in files.items()}


def own_files(learner: Learner, names: Iterable[str]) -> dict[str, MediaFile]:
    return {f.name: f for part in chunks(names) for f in learner.media.filter(name__in=part)}


def files_needed(source: FileSource, names: Iterable[str]) -> dict[str, MediaFile]:
    """A sandboxed or offline card has only the files listed, so those of its helpers count too."""
    wanted = set(names)
    wanted.update(filter(None, [other_format(name) for name in wanted]))
    files = _files(source, wanted)
    return files | _files(source, chain.from_iterable(map(_brought_by, files.values())))


def _files(source: FileSource, names: Iterable[str]) -> dict[str, MediaFile]:
    """Names are literal, but some generators percent-encode them as a browser would need."""
    names = {name for name in names if "\0" not in unquote(name)}
    files = source(names | {unquote(name) for name in names})
    return {name: file for name in names if (file := files.get(name) or files.get(unquote(name)))}


def _brought_by(file: MediaFile) -> list[str]:
    is_helper = file.name.endswith((".css", ".js"))
    return _used_by_helper(file.name, file.storage_path) if is_helper else []


@lru_cache(maxsize=256)
def _used_by_helper(name: str, storage_path: str) -> list[str]:
    try:
        with default_storage.open(storage_path) as file:
            return names_in_helper(name, file.read(_HELPER_BYTES_READ).decode(errors="replace"))
    except FileNotFoundError:
        return []


def _showing(
    note_type: NoteTypeLike,
    fields: Sequence[str],
    tags: Sequence[str],
    ordinal: int,
    deck: Deck | None,
    *,
    card_id: int = 0,
    flag: int = 0,
) -> _Showing:
    render = partial(
        render_card,
        note_type,
        fields,
        ordinal,
        tags=sorted(tags, key=name_key),
        deck=deck.name if deck else "",
        flag=flag,
        card_id=card_id,
        translate=gettext,
    )
    return _Showing(card_id, ordinal, deck, note_type.css, render)


def _shows_tags(note_type: NoteType) -> bool:
    return any("Tags" in each["front"] or "Tags" in each["back"] for each in note_type.templates)


def _tags_shown(cards: list[Card]) -> dict[int, list[str]]:
    note_ids = {card.note_id for card in cards if _shows_tags(card.note.note_type)}
    tags = defaultdict(list)
    for ids in chunks(note_ids):
        links = NoteTag.objects.filter(note_id__in=ids)
        for note_id, name in links.values_list("note_id", "tag__name"):
            tags[note_id].append(name)
    return tags


def _payloads(
    showings: list[_Showing], source: FileSource, address_of: Callable[[MediaFile], str]
) -> list[CardPayload]:
    rendered = [showing.render() for showing in showings]
    wanted = {name for card in rendered for name in card.media}
    files = files_needed(source, wanted)
    absent = {*wanted, *filter(None, map(other_format, wanted))} - files.keys()
    payloads = []
    for showing, card in zip(showings, rendered, strict=True):
        card = _with_latex_drawn(showing, card, absent)
        used = chain(card.media, *(_brought_by(files[n]) for n in card.media if n in files))
        urls = {name: address_of(files[name]) for name in used if name in files}
        payloads.append(_payload(showing, card, urls))
    return payloads


def _with_latex_drawn(
    showing: _Showing, card: RenderedCard, absent: Container[str]
) -> RenderedCard:
    if any(other_format(name) and name in absent for name in card.media):
        return showing.render(absent_media=absent)
    return card


def _payload(showing: _Showing, card: RenderedCard, urls: dict[str, str]) -> CardPayload:
    native_css = "" if card.error else native_style(showing.css)
    allowed = showing.deck is not None and showing.deck.allow_remote_images
    return {
        "id": showing.card_id,
        "ordinal": showing.ordinal,
        "deck_id": showing.deck.pk if showing.deck else None,
        "question": _side(card.question),
        "answer": _side(card.answer),
        "css": showing.css if native_css is None else native_css,
        "native": native_css is not None,
        "typed": asdict(card.typed) if card.typed else None,
        "media": urls,
        "scripted": card.has_scripts,
        "remote_images": (
            ("allowed" if allowed else "blocked") if card.has_remote_images else "none"
        ),
        "error": card.error,
    }


def _side(side: Side) -> SidePayload:
    return {"html": side.html, "sounds": [asdict(sound) for sound in side.sounds]}
