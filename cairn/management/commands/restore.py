from collections import deque
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError, CommandParser, call_command

from cairn.backups.automatic import kept_backups, rotating_backup
from cairn.backups.folders import restore
from flashcards.errors import Refused


class Command(BaseCommand):
    help = "Load a folder made by `backup` into this site's database, SQLite or PostgreSQL."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument("--replace", action="store_true", help="even if the site has learners")

    def handle(self, *, folder: Path, replace: bool, **options: Any) -> None:
        call_command("migrate", interactive=False, verbosity=0)
        try:
            if User.objects.exists():
                if not replace:
                    raise Refused("This site has learners. Add --replace to restore over them.")
                deque(rotating_backup("replaced", spare=folder), maxlen=0)
                self.stdout.write(f"The site as it was is in {kept_backups('replaced')[0]}")
            restore(folder)
        except (Refused, OSError) as error:
            raise CommandError(error) from error
        self.stdout.write(f"Restored {User.objects.count():,} learners from {folder}")
