import json
from argparse import BooleanOptionalAction
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.utils.translation import gettext as _

from cairn.management.learner_command import LearnerCommand
from flashcards.exchange.tables.layout import Role
from flashcards.models import Job
from flashcards.transfer.imports import import_now
from flashcards.transfer.options import IfPresent, Options

EXAMPLES_SHOWN = 5


class Command(LearnerCommand):
    help = "Import a package, a table, a Mnemosyne database, a backup or a calendar."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("file", type=Path)
        add("--no-progress", dest="progress", action="store_false", help="make every card new")
        add("--separator", help="between columns: any text, or tab, comma, semicolon, pipe")
        add("--row-separator", help=r"between rows, if not a line break; \n stands for one")
        add("--title-row", action=BooleanOptionalAction, help="the first row names the columns")
        add("--html", action=BooleanOptionalAction, help="cells hold HTML")
        add("--columns", dest="roles", nargs="+", choices=list(map(str, Role)), help="in order")
        add("--deck", help="for a table's cards; by default the file's name")
        add("--note-type", help="for a table's notes, by name")
        add("--both-ways", action="store_true", help="also ask each row back to front")
        add("--tags", help="added to a table's notes")
        add("--if-present", choices=list(map(str, IfPresent)), help="for a front that is there")
        add("--json", dest="as_json", action="store_true", help="print the report as JSON")

    def handle(self, *, file: Path, user: str, as_json: bool, **given: Any) -> None:
        names = [field.name for field in fields(Options) if given[field.name] is not None]
        job = import_now(
            learner=self.learner_named(user),
            path=file,
            options=Options(**{name: given[name] for name in names}),
            progress=self.show_progress if self.stderr.isatty() else None,
        )
        if self.stderr.isatty():
            self.stderr.write("\r\033[K", ending="")
        if job.state == Job.State.FAILED:
            raise CommandError(job.message)
        self.stdout.write(json.dumps(job.result) if as_json else describe(job.result or {}))

    def show_progress(self, share: float, message: str) -> None:
        self.stderr.write(f"\r\033[K{share:4.0%} {message}", style_func=str, ending="")
        self.stderr.flush()


def describe(report: dict[str, Any]) -> str:
    lines = [f"{_(row['label'])}: {row['count']:,}" for row in report["counts"]]
    for notice in report["notices"]:
        lines.append(f"{_(notice['reason'])} ({notice['count']:,})")
        # A file's text must not reach the terminal as control codes.
        shown = notice["examples"][:EXAMPLES_SHOWN]
        lines += ["  " + "".join(c if c.isprintable() else " " for c in text) for text in shown]
    if minutes := report["proposed_minutes"]:
        lines.append(f"This history shows about {minutes} minutes of study a day.")
    return "\n".join(lines) or "Nothing was added."
