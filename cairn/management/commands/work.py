from typing import Any

from django.core.management import BaseCommand

from flashcards import jobs


class Command(BaseCommand):
    help = "Run the background jobs that are waiting, then exit."

    def handle(self, **options: Any) -> None:
        jobs.run_waiting()
