from dataclasses import dataclass, field
from typing import NamedTuple


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass
class Table:
    """The rows of a file that hold anything, before their columns have a meaning."""

    rows: list[Row]
    separator: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    """Anki's leading `#key:value` lines."""
