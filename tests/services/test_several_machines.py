"""PostgreSQL, Redis, two web processes, beat and a worker for each queue."""

import shutil

import pytest

from benchmarks.collection import write_package
from tests.server import cairn, environment, free_port
from tests.services import servers
from tests.services.sites import Phone, Site, kill
from tests.support import require

pytestmark = pytest.mark.services
NOTES = 150
MODELS = {"recall", "plan", "tags", "relatedness", "landmarks", "decks"}


@pytest.fixture
def database_url():
    require(servers.postgres_programs(), "needs PostgreSQL")
    with servers.postgres() as url:
        yield url


def test_workers_retrain_every_model_through_redis_and_study_needs_neither(tmp_path, database_url):
    require(shutil.which("redis-server"), "needs Redis")
    redis_port, second_port = free_port(), free_port()
    redis_url = f"redis://127.0.0.1:{redis_port}/0"
    env = environment(tmp_path / "data", DATABASE_URL=database_url, REDIS_URL=redis_url)
    package = write_package(tmp_path / "deck.apkg", NOTES, 5 * NOTES)
    with Site(env, ["student", "newcomer"]) as site:
        site.start_web()
        site.start_web(second_port)
        cairn(env, "import", package, "--user", "student")
        deck = site.api("student", "decks/")["results"][0]
        site.api("student", "publications/", {"deck": deck["id"], "on_site": True})
        trip = {"title": "Trip to Lisbon", "start": "2025-03-01", "end": "2025-03-08"}
        for title in ("Trip to Lisbon", "Trip to Porto"):
            event = site.api("student", "events/", {**trip, "title": title}, port=second_port)
        assert site.send("student", "PUT", f"events/{event['id']}/label/", json={"label": False}).ok
        workers = site.start_workers()

        with Phone(site, "student") as phone:
            phone.wait_for_answers()
        assert site.audit("trained") == []

        with servers.redis(redis_port):
            site.audit("wait_for_jobs")
        assert set(site.audit("trained")) == MODELS

        upload = site.upload("newcomer", package)
        with Phone(site, "student") as without_redis:
            without_redis.wait_for_answers()
            for worker in workers:
                kill(worker)
            without_redis.wait_for_answers()
        site.audit("skip_the_wait_for_leases")
        with servers.redis(redis_port):
            site.start_workers()
            assert site.outcome("newcomer", upload) == "done"
            site.audit("wait_for_jobs")
        found = site.audit()

    assert found["answers"] == sorted(phone.acknowledged + without_redis.acknowledged)
    assert phone.statuses | without_redis.statuses == {200, 201}
    assert found["notes"] == {"student": NOTES, "newcomer": NOTES}
    assert (found["unfinished"], found["unlike_their_log"]) == ([], [])


def test_a_site_moves_from_sqlite_to_postgresql_whole(tmp_path, database_url):
    old = Site(environment(tmp_path / "old"), ["student"])
    before = old.audit("furnished_rows")
    cairn(old.env, "backup", tmp_path / "copy")
    new = Site(environment(tmp_path / "new", DATABASE_URL=database_url), [])

    cairn(new.env, "restore", tmp_path / "copy")

    assert new.audit("rows") == before
    with new:
        new.tokens = old.tokens
        new.start_web()
        assert new.api("student", "decks/", {"name": "After the move"})["id"]
        assert new.send("student", "GET", "media/picture.png").ok
