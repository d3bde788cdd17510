from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from cairn.backups.automatic import kept_backups
from flashcards import jobs
from tests.belongings import FILE_NAME, SECRET, all_rows, furnish
from tests.factories import make_note

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def own_folders(settings, tmp_path):
    settings.BACKUP_DIR = tmp_path / "backups"
    settings.MEDIA_ROOT = tmp_path / "media"


def test_a_backup_restores_every_row_and_file(learner, tmp_path):
    furnish(learner)
    before, path = all_rows(), learner.media.get(name=FILE_NAME).storage_path
    call_command("backup", tmp_path / "copy")
    make_note(learner, "after the backup")
    default_storage.delete(path)

    call_command("restore", tmp_path / "copy", "--replace")

    assert all_rows() == before
    assert default_storage.open(path).read() == SECRET.encode()
    assert len(kept_backups("replaced")) == 1
    make_note(learner, "ids go on from where they were")


def test_restoring_over_learners_has_to_be_asked_for(learner, tmp_path):
    call_command("backup", tmp_path / "copy")
    with pytest.raises(CommandError, match="--replace"):
        call_command("restore", tmp_path / "copy")


def test_a_damaged_backup_changes_nothing(learner, tmp_path):
    call_command("backup", tmp_path / "copy")
    database = tmp_path / "copy/cairn.sqlite3"
    database.write_bytes(database.read_bytes()[:-20_000])

    with pytest.raises(CommandError, match="not a whole Cairn database"):
        call_command("restore", tmp_path / "copy", "--replace")

    assert User.objects.get() == learner.user


def test_daily_backups_rotate_on_sqlite(learner, settings, time_machine):
    settings.BACKUPS_KEPT = 2
    for _ in range(3):
        time_machine.move_to(timezone.now() + timedelta(hours=25))
        jobs.enqueue_chores(timezone.now())
        jobs.run_waiting()
    assert len(kept_backups()) == (2 if connection.vendor == "sqlite" else 0)


def test_sqlite_is_backed_up_before_a_migration(learner):
    call_command("migrate", verbosity=0)
    assert kept_backups() == []

    call_command("migrate", "sessions", "zero", verbosity=0)
    call_command("migrate", verbosity=0)

    assert len(kept_backups("upgrade")) == (2 if connection.vendor == "sqlite" else 0)
