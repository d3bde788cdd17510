from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from cairn.backups.folders import back_up
from flashcards.errors import Refused


class Command(BaseCommand):
    help = "Copy the whole site, database and media, to a new folder. It can be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *, folder: Path, **options: Any) -> None:
        try:
            files = sum(1 for _ in back_up(folder)) - 1
        except (Refused, OSError) as error:
            raise CommandError(error) from error
        self.stdout.write(f"The database and {files:,} files are in {folder}")
