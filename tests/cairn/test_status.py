from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from flashcards import jobs
from flashcards.models import Job
from tests.server import cairn, environment


def test_health_says_when_no_worker_takes_jobs(client, learner, time_machine):
    jobs.enqueue("replan", learner)
    assert client.get(reverse("health")).json() == {"database": "ok", "worker": "ok"}
    time_machine.move_to(timezone.now() + timedelta(minutes=6))
    assert client.get(reverse("health")).json() == {"database": "ok", "worker": "behind"}


def test_an_admin_sees_a_failed_job_and_retries_it(client, site_admin):
    job = Job.objects.create(owner=site_admin, kind="refit", state="failed", message="Disk full")
    client.force_login(site_admin.user)
    assert "Disk full" in client.get(reverse("status")).text

    client.post(reverse("retry-job", args=[job.pk]))
    jobs.run(job.pk)

    assert Job.objects.get(pk=job.pk).state == Job.State.DONE


def test_the_deployment_check_is_clean_behind_a_proxy(tmp_path):
    env = environment(tmp_path, CAIRN_URL="https://cairn.example.org")
    assert "no issues" in cairn(env, "check", "--deploy", "--fail-level", "WARNING")
