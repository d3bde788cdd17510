from django.core.management import BaseCommand, CommandError, CommandParser

from cairn.accounts.backends import user_named
from flashcards.models import Learner


class LearnerCommand(BaseCommand):
    """A command that works on one learner's collection."""

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--user", required=True, metavar="NAME", help="whose collection")

    def learner_named(self, name: str) -> Learner:
        user = user_named(name)
        if user is None:
            raise CommandError(f"There is no learner called {name!r}.")
        return user.learner
