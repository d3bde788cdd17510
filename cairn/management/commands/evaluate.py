import pkgutil
from importlib import import_module
from typing import Any

from django.core.management import BaseCommand, CommandParser

from cairn import evaluations


class Command(BaseCommand):
    help = "Measure one of Cairn's models, with the code that serves learners."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        subjects = parser.add_subparsers(required=True, metavar="SUBJECT")
        for found in pkgutil.iter_modules(evaluations.__path__):
            module = import_module(f"{evaluations.__name__}.{found.name}")
            subject = subjects.add_parser(found.name, help=module.HELP, description=module.HELP)
            module.add_arguments(subject)
            subject.set_defaults(run=module.run)

    def handle(self, **options: Any) -> None:
        options["run"](options, self.stdout._out)
