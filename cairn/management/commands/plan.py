import json
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from flashcards.leitner import Pace, PlanningError
from flashcards.leitner.sprint import SPRINT_BOXES

MOST_BOXES = 200


class Command(BaseCommand):
    help = "Find the review rates that carry the most new cards through a Leitner queue network."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        paper = Pace()
        parser.add_argument("--boxes", type=int, default=SPRINT_BOXES, metavar="N")
        parser.add_argument(
            "--budget", type=float, default=paper.budget, metavar="U", help="answers a second"
        )
        parser.add_argument(
            "--difficulty",
            type=float,
            default=paper.difficulty,
            metavar="θ",
            help="forgetting a second in the first box",
        )
        parser.add_argument("--json", action="store_true", help="write only JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        from flashcards.leitner.geometric_program import solve_sprint

        if options["boxes"] > MOST_BOXES:
            raise CommandError(f"At most {MOST_BOXES} boxes can be planned.")
        try:
            rates = solve_sprint(Pace(options["budget"], options["difficulty"]), options["boxes"])
        except (ValueError, PlanningError) as error:
            raise CommandError(error) from error
        if options["json"]:
            plan = {"arrival_rate": rates.arrival_rate, "review_rates": rates.review_rates}
            self.stdout.write(json.dumps(plan))
            return
        self.stdout.write(f"Arrival rate: {rates.arrival_rate:.7g}\n\n")
        self.stdout.write("Box  Review rate      Delay   Queue")
        rows = zip(rates.review_rates, rates.delays, rates.queues, strict=True)
        for box, (rate, delay, queue) in enumerate(rows, start=1):
            self.stdout.write(f"{box:3}  {rate:11.5g}  {delay:9.4g}  {queue:6.2f}")
