"""The sentence embeddings of notes, as the worker stores them, and of text being typed."""

import logging
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path

import numpy as np
from django.conf import settings

from flashcards.models import Learner
from flashcards.search.sql import among
from recommender.embedding import Embedder, ModelUnavailable, is_fetched, load_embedder
from recommender.model_state import model_works
from recommender.models.notes import NoteEmbedding
from recommender.vectors import Vectors, quantised, unit

logger = logging.getLogger(__name__)


def stored_meanings(learner: Learner, texts: Mapping[int, str]) -> dict[int, Vectors]:
    """By note id, for those of the notes that have been embedded with just this `note_text`."""
    if not settings.EMBEDDING_MODEL:
        return {}
    rows = NoteEmbedding.objects.filter(among("pk", texts))
    found = {
        pk: vector
        for pk, owner, digest, vector in rows.values_list("pk", "owner", "digest", "vector")
        if owner == learner.pk and digest == _digest(texts[pk])
    }
    if not found:
        return {}
    matrix = np.frombuffer(b"".join(found.values()), np.int8).reshape(len(found), -1)
    return dict(zip(found, unit(matrix), strict=True))


def embed_notes(learner: Learner, texts: Mapping[int, str]) -> None:
    """For the worker, which fetches the model if need be. Raises `ModelUnavailable`."""
    embedder = load_embedder(settings.EMBEDDING_MODEL, settings.MODELS_DIR)
    store_meanings(learner, texts, embedder.embed(list(texts.values())))


def store_meanings(learner: Learner, texts: Mapping[int, str], vectors: Vectors) -> None:
    NoteEmbedding.objects.bulk_create(
        [
            NoteEmbedding(note_id=pk, owner=learner, digest=_digest(text), vector=row.tobytes())
            for (pk, text), row in zip(texts.items(), quantised(vectors), strict=True)
        ],
        update_conflicts=True,
        update_fields=["digest", "vector"],
        unique_fields=["note"],
    )


def meaning_of(text: str, *, wait_seconds: float = 0) -> Vectors | None:
    """For a request: None until the worker has fetched the model and this process has loaded it."""
    name, folder = settings.EMBEDDING_MODEL, settings.MODELS_DIR
    # A machine that does not share the worker's data folder fetches a copy of its own.
    if not (name and text.strip() and (is_fetched(name, folder) or model_works())):
        return None
    try:
        embedder = _loading(name, folder).result(wait_seconds)
    except TimeoutError:
        return None
    return None if embedder is None else _embedded(embedder, text)


@lru_cache(maxsize=64)
def _embedded(embedder: Embedder, text: str) -> Vectors:
    """Tag suggestions and related cards ask about the same draft."""
    row: Vectors = embedder.embed([text])[0]
    return row


@lru_cache(maxsize=1)
def _loading(name: str, folder: Path) -> Future[Embedder | None]:
    loaded = Future[Embedder | None]()

    def load() -> None:
        try:
            loaded.set_result(load_embedder(name, folder))
        except ModelUnavailable:
            logger.exception("The embedding model could not be loaded")
            loaded.set_result(None)

    threading.Thread(target=load, name="embedding-model").start()
    return loaded


def _digest(text: str) -> int:
    digest = blake2b(f"{settings.EMBEDDING_MODEL}\0{text}".encode(), digest_size=7)
    return int.from_bytes(digest.digest())
