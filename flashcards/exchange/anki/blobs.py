"""The protobuf messages of Anki's newest packages.

Attributes carry the names that older packages use as JSON keys, so that one reader serves both.
"""

from dataclasses import dataclass, field
from typing import Annotated

from pure_protobuf.annotations import Field, uint
from pure_protobuf.message import BaseMessage

from flashcards.exchange.problems import UnreadableFile, gettext_noop

ZERO = uint(0)


def decode[Message: BaseMessage](message: type[Message], blob: bytes) -> Message:
    try:
        return message.loads(blob)
    except (EOFError, ValueError, TypeError, OverflowError) as error:
        raise UnreadableFile(
            gettext_noop("This package is damaged: its settings cannot be read.")
        ) from error


@dataclass
class Meta(BaseMessage):
    version: Annotated[uint, Field(1)] = ZERO


@dataclass
class MediaEntry(BaseMessage):
    name: Annotated[str, Field(1)] = ""
    entry: Annotated[uint | None, Field(255)] = None


@dataclass
class MediaList(BaseMessage):
    entries: Annotated[list[MediaEntry], Field(1)] = field(default_factory=list)


@dataclass
class NoteType(BaseMessage):
    type: Annotated[uint, Field(1)] = ZERO
    sortf: Annotated[uint, Field(2)] = ZERO
    css: Annotated[str, Field(3)] = ""
    latexPre: Annotated[str, Field(5)] = ""
    latexPost: Annotated[str, Field(6)] = ""
    latexsvg: Annotated[bool, Field(7)] = False
    originalStockKind: Annotated[uint | None, Field(9)] = None
    originalId: Annotated[int | None, Field(10)] = None


@dataclass
class NoteField(BaseMessage):
    sticky: Annotated[bool, Field(1)] = False
    rtl: Annotated[bool, Field(2)] = False
    font: Annotated[str, Field(3)] = ""
    size: Annotated[uint, Field(4)] = ZERO
    description: Annotated[str, Field(5)] = ""
    plainText: Annotated[bool, Field(6)] = False
    collapsed: Annotated[bool, Field(7)] = False
    excludeFromSearch: Annotated[bool, Field(8)] = False
    id: Annotated[int | None, Field(9)] = None
    tag: Annotated[uint | None, Field(10)] = None
    preventDeletion: Annotated[bool, Field(11)] = False


@dataclass
class Template(BaseMessage):
    qfmt: Annotated[str, Field(1)] = ""
    afmt: Annotated[str, Field(2)] = ""
    bqfmt: Annotated[str, Field(3)] = ""
    bafmt: Annotated[str, Field(4)] = ""
    did: Annotated[int | None, Field(5)] = None
    id: Annotated[int | None, Field(8)] = None


@dataclass
class NormalDeck(BaseMessage):
    conf: Annotated[int, Field(1)] = 0
    desc: Annotated[str, Field(4)] = ""
    md: Annotated[bool, Field(5)] = False
    reviewLimit: Annotated[uint | None, Field(6)] = None
    newLimit: Annotated[uint | None, Field(7)] = None
    desiredRetention: Annotated[float | None, Field(10)] = None


@dataclass
class DeckKind(BaseMessage):
    normal: Annotated[NormalDeck | None, Field(1)] = None


@dataclass
class Preset(BaseMessage):
    learning_steps: Annotated[list[float], Field(1)] = field(default_factory=list)
    relearning_steps: Annotated[list[float], Field(2)] = field(default_factory=list)
    fsrs_4: Annotated[list[float], Field(3)] = field(default_factory=list)
    fsrs_5: Annotated[list[float], Field(5)] = field(default_factory=list)
    fsrs_6: Annotated[list[float], Field(6)] = field(default_factory=list)
    new_per_day: Annotated[uint, Field(9)] = ZERO
    reviews_per_day: Annotated[uint, Field(10)] = ZERO
    first_ease: Annotated[float, Field(11)] = 0
    easy_bonus: Annotated[float, Field(12)] = 0
    hard_factor: Annotated[float, Field(13)] = 0
    lapse_factor: Annotated[float, Field(14)] = 0
    interval_factor: Annotated[float, Field(15)] = 0
    longest_interval: Annotated[uint, Field(16)] = ZERO
    shortest_lapse_interval: Annotated[uint, Field(17)] = ZERO
    good_interval: Annotated[uint, Field(18)] = ZERO
    easy_interval: Annotated[uint, Field(19)] = ZERO
    random_order: Annotated[bool, Field(20)] = False
    leech_action: Annotated[uint, Field(21)] = ZERO
    leech_threshold: Annotated[uint, Field(22)] = ZERO
    silent: Annotated[bool, Field(23)] = False
    longest_answer_seconds: Annotated[uint, Field(24)] = ZERO
    timer: Annotated[bool, Field(25)] = False
    skip_question_on_replay: Annotated[bool, Field(26)] = False
    bury_new: Annotated[bool, Field(27)] = False
    bury_reviews: Annotated[bool, Field(28)] = False
    retention: Annotated[float, Field(37)] = 0

    def as_json(self) -> dict[str, object]:
        return {
            "new": {
                "delays": self.learning_steps,
                "perDay": self.new_per_day,
                "initialFactor": round(self.first_ease * 1000),
                "ints": [self.good_interval, self.easy_interval, 0],
                "order": int(not self.random_order),
                "bury": self.bury_new,
            },
            "rev": {
                "perDay": self.reviews_per_day,
                "ease4": self.easy_bonus,
                "hardFactor": self.hard_factor,
                "ivlFct": self.interval_factor,
                "maxIvl": self.longest_interval,
                "bury": self.bury_reviews,
            },
            "lapse": {
                "delays": self.relearning_steps,
                "mult": self.lapse_factor,
                "minInt": self.shortest_lapse_interval,
                "leechAction": self.leech_action,
                "leechFails": self.leech_threshold,
            },
            "autoplay": not self.silent,
            "replayq": not self.skip_question_on_replay,
            "timer": int(self.timer),
            "maxTaken": self.longest_answer_seconds,
            "fsrsWeights": self.fsrs_4,
            "fsrsParams5": self.fsrs_5,
            "fsrsParams6": self.fsrs_6,
            "desiredRetention": self.retention,
        }
