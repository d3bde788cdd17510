import itertools

import pytest
from django.core.management import call_command

from flashcards.models import Job
from flashcards.transfer.imports import import_now
from flashcards.transfer.options import Options
from tests.packages import write_package


@pytest.fixture
def decks(shared):
    return shared / "data/decks"


@pytest.fixture
def bring(learner):
    """Imports a file, and returns the report's counts and notices in one dict."""

    def bring(path, into=learner, **options):
        job = import_now(learner=into, path=path, options=Options(**options))
        assert job.state == Job.State.DONE, job.message
        counts = {row["label"]: row["count"] for row in job.result["counts"]}
        return counts | {row["reason"]: row["count"] for row in job.result["notices"]}

    return bring


@pytest.fixture
def package(tmp_path):
    numbers = itertools.count()
    return lambda *args, **kwargs: write_package(
        tmp_path / f"{next(numbers)}.apkg", *args, **kwargs
    )


@pytest.fixture
def table(tmp_path):
    def write(text, name="Words.txt"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def export(learner, tmp_path):
    def export(extension, *options, user=learner):
        path = tmp_path / f"out.{extension}"
        call_command("export", path, "--user", str(user), *options)
        return path

    return export
