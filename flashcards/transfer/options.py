from dataclasses import dataclass, field
from enum import StrEnum


class IfPresent(StrEnum):
    """What to do with a row whose front is in its deck already."""

    UPDATE = "update"
    KEEP = "keep"
    ADD = "add"


@dataclass
class Options:
    """The learner's choices for one import. What is left empty is worked out from the file."""

    progress: bool = True
    """Whether a package's history and due dates come with it."""

    separator: str = ""
    row_separator: str = ""
    title_row: bool | None = None
    html: bool | None = None
    roles: list[str] = field(default_factory=list)
    deck: str = ""
    note_type: str = ""
    both_ways: bool = False
    tags: str = ""
    if_present: str = ""
