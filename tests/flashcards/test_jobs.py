import pytest
from django.db import transaction
from django.utils import timezone

from flashcards import jobs
from flashcards.errors import Refused
from flashcards.models import Job
from flashcards.tasks import run_job


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(jobs, "_kinds", {})


def test_a_job_goes_with_its_transaction(learner):
    with transaction.atomic():
        jobs.enqueue("work", learner)
        transaction.set_rollback(True)
    assert not Job.objects.exists()


def test_asking_twice_waits_once(learner):
    assert jobs.enqueue("work", learner, n=1) == jobs.enqueue("work", learner, n=1)
    assert jobs.enqueue("work", learner, n=2) != jobs.enqueue("work", learner, n=1)


def test_a_lost_message_is_sent_again(learner):
    job, now = jobs.enqueue("work", learner), timezone.now()
    offers = [jobs.lease_ready(when) for when in (now, now, now + jobs.LEASE)]
    assert offers == [{job.pk: "work"}, {}, {job.pk: "work"}]


def test_a_job_whose_worker_died_runs_again(learner, time_machine):
    @jobs.handles("work")
    def work(job):
        if job.attempts == 1:
            raise SystemExit
        return "finished"

    job = jobs.enqueue("work", learner)
    with pytest.raises(SystemExit):
        jobs.run(job.pk)
    assert not jobs.run(job.pk)

    time_machine.move_to(timezone.now() + 2 * jobs.LEASE)
    jobs.run_waiting()

    job.refresh_from_db()
    assert (job.state, job.result) == (Job.State.DONE, "finished")


@pytest.mark.parametrize(("error", "attempts"), [(Refused("No."), 1), (ValueError("secret"), 3)])
def test_a_failing_job_does_not_loop(learner, time_machine, error, attempts):
    @jobs.handles("work")
    def work(job):
        raise error

    job = jobs.enqueue("work", learner)
    for _ in range(5):
        jobs.run_waiting()
        time_machine.move_to(timezone.now() + 2 * jobs.RETRY_PAUSE)

    job.refresh_from_db()
    assert (job.state, job.attempts) == (Job.State.FAILED, attempts)
    assert job.message
    assert "secret" not in job.message


def test_short_jobs_run_between_the_steps_of_a_long_one(learner):
    order = []

    @jobs.handles("long")
    def long(job):
        order.append("first step")
        yield 0.5, "Half-way"
        order.append(Job.objects.get(pk=job.pk).message)

    jobs.handles("short")(lambda job: order.append("short"))
    first = jobs.enqueue("long", learner)
    jobs.enqueue("short", learner)

    run_job(first.pk, first.kind)

    assert order == ["first step", "short", "Half-way"]


def test_an_import_does_not_wait_for_training_but_training_waits_for_it(learner, stranger):
    order = []

    def two_steps(job):
        order.append(f"{job.kind} starts")
        yield 0.5, ""
        order.append(f"{job.kind} ends")

    jobs.handles("training")(two_steps)
    jobs.handles("import", watched=True)(two_steps)
    training = jobs.enqueue("training", learner)
    jobs.enqueue("training", stranger)
    jobs.enqueue("import", stranger)

    run_job(training.pk, training.kind)

    assert order == ["training starts", "import starts", "import ends", "training ends"]


def test_a_learner_has_one_job_of_a_kind_running(learner):
    @jobs.handles("work")
    def work(job):
        return job.arguments or jobs.run(jobs.enqueue("work", learner, second=True).pk)

    first = jobs.enqueue("work", learner)
    jobs.run_waiting()

    assert list(Job.objects.order_by("pk").values_list("pk", "result")) == [
        (first.pk, False),
        (first.pk + 1, {"second": True}),
    ]


def test_one_chore_of_a_kind_runs_at_a_time(db):
    Job.objects.create(kind="empty-bin", state=Job.State.RUNNING)

    assert not jobs.run(jobs.enqueue("empty-bin", None).pk)
