"""What goes into rendering and what comes out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

type Translate = Callable[[str], str]


class NoteTypeLike(Protocol):
    """A stored note type, or a `Layout`. `kind` is "standard", "cloze" or "occlusion"."""

    @property
    def name(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def fields(self) -> Sequence[Mapping[str, Any]]: ...
    @property
    def templates(self) -> Sequence[Mapping[str, Any]]: ...
    @property
    def css(self) -> str: ...


@dataclass(frozen=True, slots=True)
class Layout:
    name: str
    kind: str
    fields: Sequence[Mapping[str, Any]]
    templates: Sequence[Mapping[str, Any]]
    css: str = ""


@dataclass(frozen=True, slots=True)
class Sound:
    name: str


@dataclass(frozen=True, slots=True)
class Speech:
    text: str
    language: str
    voices: tuple[str, ...] = ()
    speed: float = 1.0


@dataclass(frozen=True, slots=True)
class TypedAnswer:
    expected: str
    ignore_accents: bool = False


@dataclass(frozen=True, slots=True)
class Side:
    html: str
    sounds: tuple[Sound | Speech, ...] = ()


@dataclass(frozen=True, slots=True)
class RenderedCard:
    """The HTML is its author's and unsanitised: show it only in the card frame."""

    question: Side
    answer: Side
    typed: TypedAnswer | None = None
    media: tuple[str, ...] = ()
    has_scripts: bool = False
    has_remote_images: bool = False
    error: str = ""


class CardError(ValueError):
    """Why a card cannot be shown, in words that can still be translated."""

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message % details)
        self.message = message
        self.details = details

    def describe(self, translate: Translate) -> str:
        return translate(self.message) % self.details


def gettext_noop(message: str) -> str:
    """Mark a message for the translation catalogue, which finds it by this function's name."""
    return message
