"""What a reader tells the learner: why a file was refused, or what it had to skip or mend."""

from dataclasses import dataclass, field

MAX_EXAMPLES = 200
EXAMPLE_LENGTH = 120


def gettext_noop(message: str) -> str:
    """Mark a message for the translation catalogue; the edge that shows it translates it."""
    return message


class UnreadableFile(Exception):
    """The file cannot be imported. The message is written for the learner."""

    def __init__(self, template: str, **values: object) -> None:
        super().__init__(template % values)
        self.template = template
        self.values = values


@dataclass
class Notice:
    count: int = 0
    examples: list[str] = field(default_factory=list)


class Notices(dict[str, Notice]):
    """For each reason, how often it applied and the first places where it did."""

    def add(self, reason: str, example: str) -> None:
        notice = self.setdefault(reason, Notice())
        notice.count += 1
        if len(notice.examples) < MAX_EXAMPLES:
            notice.examples.append(example[:EXAMPLE_LENGTH].replace("\0", ""))
