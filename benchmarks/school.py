"""Fills an empty site with a school of synthetic learners, and prints their sessions as JSON.

python -m benchmarks.school FOLDER LEARNERS STUDYING
"""

import json
import sys
from pathlib import Path

import django

NOTES, REVIEWS = 1000, 4000
# Those who are not studying only have to be in the tables.
NOTES_OF_THE_REST, REVIEWS_OF_THE_REST = 200, 800


def enrol(folder: Path, learners: int, studying: int) -> list[dict[str, str]]:
    from django.contrib.auth.models import User
    from django.test import Client
    from rest_framework.authtoken.models import Token

    from benchmarks.collection import write_package
    from flashcards import jobs
    from flashcards.models import Job
    from flashcards.transfer.imports import import_now

    large = write_package(folder / "large.apkg", NOTES, REVIEWS)
    small = write_package(folder / "small.apkg", NOTES_OF_THE_REST, REVIEWS_OF_THE_REST)
    accounts = []
    for number in range(learners):
        learner = User.objects.create(username=f"learner{number}").learner
        learner.welcomed, learner.minutes_per_day = True, 120
        learner.save()
        import_now(learner=learner, path=large if number < studying else small)
        if number < studying:
            # They start with a plan. All other training is still to do when the load begins.
            jobs.run(jobs.enqueue("replan", learner).pk)
        client = Client()
        client.force_login(learner.user)
        accounts.append(
            {
                "session": client.cookies["cairn_session"].value,
                "token": Token.objects.create(user=learner.user).key,
                "owner": learner.device_key,
            }
        )
    assert not Job.objects.filter(state=Job.State.FAILED).exists()
    return accounts


if __name__ == "__main__":
    django.setup()
    print(json.dumps(enrol(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))))
