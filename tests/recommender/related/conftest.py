import pytest

from flashcards import jobs
from flashcards.models import Job
from recommender.embedding import ModelUnavailable, load_embedder
from recommender.model_state import FETCH_MODEL
from recommender.related.jobs import EMBED, REBUILD, UPDATE
from tests.factories import make_note
from tests.support import require

CARDS = {
    "valves": ("Which valves does the heart have?", "Mitral, tricuspid, aortic and pulmonary"),
    "mitral": ("Where is the mitral valve?", "Between the left atrium and ventricle of the heart"),
    "kidney": ("What does a nephron do?", "It filters blood in the kidney"),
    "sodium": ("What colour is the flame of sodium salts?", "Yellow"),
    "lithium": ("What colour is the flame of lithium salts?", "Crimson"),
    "hastings": ("Battle of Hastings", "1066, won by William of Normandy"),
    "volcano": ("Tallest volcano on Mars", "Olympus Mons"),
    "dog": ("el perro", "dog"),
}


def work():
    """Only the jobs of related cards, since planning is slow."""
    waiting = Job.objects.filter(state="waiting", kind__in=[UPDATE, REBUILD, EMBED, FETCH_MODEL])
    while job := waiting.order_by("pk").first():
        assert jobs.run(job.pk)
        job.refresh_from_db()
        assert job.finished, job.kind


@pytest.fixture
def notes(learner):
    """Each in a deck of its own, so that only what a test adds connects them."""
    made = {name: make_note(learner, *sides, deck=name) for name, sides in CARDS.items()}
    work()
    return made


@pytest.fixture
def online(monkeypatch):
    """In a collection this small, an edit would otherwise be followed by a rebuild."""
    monkeypatch.setattr("recommender.related.updating._STALE_SHARE", 1000)


@pytest.fixture
def model(settings, pytestconfig):
    settings.EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
    settings.MODELS_DIR = pytestconfig.cache.mkdir("models")
    try:
        return load_embedder(settings.EMBEDDING_MODEL, settings.MODELS_DIR)
    except ModelUnavailable as error:
        require(False, f"needs the embedding model: {error}")
