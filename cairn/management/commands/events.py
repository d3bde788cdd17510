from datetime import date
from typing import Any

import orjson
from django.core.management import CommandError, CommandParser

from cairn.management.learner_command import LearnerCommand
from flashcards.exchange.problems import UnreadableFile
from landmarks.calendars.listing import events_between
from landmarks.calendars.reasons import reasons_for


class Command(LearnerCommand):
    help = "List the uncancelled events that overlap a span of a learner's days, in order."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        dated: dict[str, Any] = {"required": True, "metavar": "DATE"}
        parser.add_argument("--from", dest="first", help="such as 2025-01-31", **dated)
        parser.add_argument("--to", dest="until", help="the first day left out", **dated)
        parser.add_argument("--json", action="store_true", help="a JSON object on each line")

    def handle(self, *, user: str, first: str, until: str, json: bool, **options: Any) -> None:
        learner = self.learner_named(user)
        if _date(until) <= _date(first):
            raise CommandError("--to is the first day left out, so it must come after --from.")
        try:
            events = events_between(learner, _date(first), _date(until))
        except UnreadableFile as problem:
            raise CommandError(f"{problem} Choose an earlier --to.") from None
        zone = learner.calendar.zone
        for event in events:
            start, end = event.start.astimezone(zone), event.end.astimezone(zone)
            if not json:
                when = f"{start:%Y-%m-%d}" if event.all_day else f"{start:%Y-%m-%d %H:%M}"
                title = "".join(c if c.isprintable() else " " for c in str(event))
                self.stdout.write(f"{when:<16} {event.memorability:4.0%}  {title}")
                continue
            line = {
                **{"title": event.title, "start": start, "end": end},
                **{"memorability": event.memorability, "all_day": event.all_day},
                "reasons": reasons_for(event),
            }
            self.stdout.write(orjson.dumps(line).decode())


def _date(text: str) -> date:
    try:
        return date.fromisoformat(str(text).partition("T")[0])
    except ValueError:
        raise CommandError(f"{text!r} is not a date. Write it like 2025-01-31.") from None
