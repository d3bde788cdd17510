import pytest
from django.utils import timezone

from flashcards import jobs
from flashcards.models import Job
from recommender.decks import own_decks, training
from tests.conftest import make_learner
from tests.sharing import share

LIBRARY = {
    "Spanish verbs": "hablar speak comer eat vivir live",
    "Bones of the hand": "anatomy carpal scaphoid lunate phalanx",
    "JLPT N5 kanji": "日 sun 月 moon 水 water japanese",
    "JLPT N2 grammar": "わけではない に違いない japanese",
    "Spanish food": "queso cheese pan bread comer eat",
    "Muscles of the hand": "anatomy carpal flexor thenar",
    "Capitals": "peru lima chad djamena",
}


def learn():
    """Runs the recommender's waiting jobs."""
    waiting = Job.objects.filter(kind__in=[training.KIND, own_decks.KIND], state="waiting")
    waiting.update(run_after=timezone.now())
    for job in waiting.order_by("pk"):
        jobs.run(job.pk)
        job.refresh_from_db()
        assert job.state == "done", job.message


def recommended(api, **query):
    """The reason for each title, best first."""
    results = api.get("/api/recommendations/", query).json()["results"]
    return {each["publication"]["title"]: each["reason"] for each in results}


def for_goal(api, text):
    return recommended(api, goal=api.post("/api/goals/", {"text": text}).json()["id"])


def mark(api, publication, verdict):
    return api.put(f"/api/recommendations/feedback/{publication.pk}/", {"verdict": verdict})


@pytest.fixture
def author(db):
    return make_learner("author")


@pytest.fixture
def library(author):
    shared = {title: share(author, title, [(text, "")]) for title, text in LIBRARY.items()}
    learn()
    return shared
