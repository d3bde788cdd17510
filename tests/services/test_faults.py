"""Crashes and a full disk on the one-machine set-up. CAIRN_KILLS=100 gives the long run."""

import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest

from benchmarks.collection import write_package
from tests.server import environment, wait_until
from tests.services.sites import Phone, Site, embedded_worker_of, kill

pytestmark = [
    pytest.mark.services,
    pytest.mark.skipif(sys.platform != "linux", reason="finds processes through /proc"),
]
KILLS = int(os.environ.get("CAIRN_KILLS", "3"))
NOTES = 1500


@pytest.fixture
def package(tmp_path):
    return write_package(tmp_path / "deck.apkg", NOTES, 3 * NOTES)


def in_database(folder, sql):
    with closing(sqlite3.connect(folder / "cairn.sqlite3", timeout=30)) as database, database:
        return database.execute(sql).fetchall()


def skip_the_wait_for_leases(folder):
    past = "'2000-01-01 00:00:00'"
    in_database(folder, f"UPDATE flashcards_job SET leased_until = {past}, run_after = {past}")


def unfinished(folder, states="'waiting', 'running'"):
    return in_database(folder, f"SELECT kind FROM flashcards_job WHERE state IN ({states})")


def notes_shown(folder):
    """The sizes of the collections that have anything in them."""
    sql = """SELECT COUNT(*) FROM flashcards_note JOIN flashcards_learner ON user_id = owner_id
        WHERE batch <= published_batch GROUP BY owner_id"""
    return {count for (count,) in in_database(folder, sql)}


def test_kill_9_loses_no_answer_and_leaves_no_half_import(tmp_path, package):
    chance, data = random.Random(9), tmp_path / "data"
    importers = [f"importer{number}" for number in range(0, KILLS, 3)]
    with Site(environment(data), ["student", *importers]) as site:
        web = site.start_web()
        assert site.outcome("student", site.upload("student", package)) == "done"
        with Phone(site, "student") as phone:
            for turn in range(KILLS):
                if turn % 3 == 0:
                    site.upload(importers[turn // 3], package)
                worker = wait_until(lambda web=web: embedded_worker_of(web))
                wait_until(lambda: unfinished(data, "'running'") or not unfinished(data))
                time.sleep(chance.uniform(0, 0.8))
                if turn % 2:
                    os.kill(worker, signal.SIGKILL)
                    skip_the_wait_for_leases(data)
                    phone.wait_for_answers(1)
                else:
                    kill(web)
                    skip_the_wait_for_leases(data)
                    web = site.start_web()
                assert notes_shown(data) <= {NOTES}
            phone.wait_for_answers()
        site.audit("retry_those_given_up")
        wait_until(lambda: not unfinished(data), 120 + 10 * KILLS)
        found = site.audit()

    assert found["answers"] == sorted(phone.acknowledged)
    assert phone.statuses == {200, 201}
    assert found["notes"] == dict.fromkeys(site.tokens, NOTES)
    assert (found["notes_stored"], found["open_batches"]) == (NOTES * len(site.tokens), 0)
    assert found["unfinished"] == []
    assert found["unlike_their_log"] == []
    assert in_database(data, "PRAGMA integrity_check") == [("ok",)]


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=120m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small disk")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(path):
    with suppress(OSError), path.open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))


def test_a_full_disk_is_named_and_loses_nothing(small_disk, package):
    data = small_disk / "data"
    with Site(environment(data), ["student", "importer"]) as site:
        web = site.start_web()
        assert site.outcome("student", site.upload("student", package)) == "done"
        with Phone(site, "student") as phone:
            phone.wait_for_answers()
            upload = site.upload("importer", package)
            in_database(data, "PRAGMA wal_checkpoint(TRUNCATE)")
            wait_until(lambda: fill(small_disk / "filler") or 507 in phone.statuses)
            refused = site.send("student", "POST", "decks/", json={"name": "No room"})
            assert (refused.status_code, "disk is full" in refused.text) == (507, True)
            assert site.api("student", "decks/")["results"]

            (small_disk / "filler").unlink()
            phone.wait_for_answers()
        kill(web)
        skip_the_wait_for_leases(data)
        site.start_web()
        wait_until(lambda: not unfinished(data))
        assert site.outcome("importer", upload) == "done"
        found = site.audit()

    assert found["answers"] == sorted(phone.acknowledged)
    assert phone.statuses == {200, 201, 507}
    assert found["notes"] == {"student": NOTES, "importer": NOTES}
    assert (found["notes_stored"], found["unlike_their_log"]) == (2 * NOTES, [])
