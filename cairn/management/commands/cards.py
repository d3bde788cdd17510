import re
from typing import Any

import orjson
from django.core.management import CommandError, CommandParser
from django.utils import timezone

from cairn.management.learner_command import LearnerCommand
from flashcards.rendering import plain_text
from flashcards.search import SearchError
from flashcards.search.listing import chosen_ids
from flashcards.search.printing import rendered_cards

# Cards come from strangers, and these would steer the terminal.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Command(LearnerCommand):
    help = "List a learner's cards, oldest first."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--search", default="", metavar="Q", help="as in the browser")
        parser.add_argument("--json", action="store_true", help="a JSON object on each line")

    def run_from_argv(self, argv: list[str]) -> None:
        # Or else argparse takes a search such as -is:new for an option.
        if "--search" in argv[:-1]:
            at = argv.index("--search")
            argv = [*argv[:at], f"--search={argv[at + 1]}", *argv[at + 2 :]]
        super().run_from_argv(argv)

    def handle(self, *args: Any, user: str, search: str, json: bool, **options: Any) -> None:
        learner = self.learner_named(user)
        try:
            ids = chosen_ids(learner=learner, query=search, now=timezone.now())
        except SearchError as error:
            before, mistake, after = error.split(search)
            pointer = " " * len(before) + "^" * len(mistake)
            raise CommandError(f"{error}\n  {before}{mistake}{after}\n  {pointer}") from None
        for card in rendered_cards(learner, ids):
            if json:
                self.stdout.write(orjson.dumps(card).decode())
            else:
                sides = (plain_text(card[side]) for side in ("question", "answer"))
                self.stdout.write(_CONTROLS.sub(" ", " | ".join([card["deck"], *sides])))
