from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management import CommandError, CommandParser
from django.utils import timezone

from cairn.management.learner_command import LearnerCommand
from flashcards.errors import Refused
from flashcards.models.library import name_key
from flashcards.transfer.exports import export_file


class Command(LearnerCommand):
    help = "Export to an Anki package (.apkg), a table (.csv) or a backup of everything (.zip)."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)
        parser.add_argument("--deck", help="only this deck and those inside it")
        parser.add_argument(
            "--no-progress", dest="progress", action="store_false", help="make every card new"
        )

    def handle(self, *, file: Path, user: str, deck: str | None, progress: bool, **_: Any) -> None:
        learner = self.learner_named(user)
        chosen = learner.decks.filter(key=name_key(deck)).first() if deck else None
        if deck and not chosen:
            raise CommandError(f"There is no deck called {deck!r}.")
        try:
            # Written aside first, so that a failure leaves an earlier export whole.
            with TemporaryDirectory(dir=file.parent) as folder:
                draft = Path(folder, file.name)
                list(
                    export_file(
                        learner=learner,
                        path=draft,
                        deck=chosen,
                        progress=progress,
                        now=timezone.now(),
                    )
                )
                draft.replace(file)
        except Refused as refusal:
            raise CommandError(str(refusal)) from refusal
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from error
        self.stdout.write(f"Wrote {file}")
