"""Putting files into a learner's media."""

import hashlib
import re
import tempfile
import unicodedata
from collections.abc import Iterable
from pathlib import PurePosixPath

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.translation import gettext as _

from flashcards.errors import Refused
from flashcards.models import Learner, MediaFile

LARGEST_UPLOAD_MB = 100
_HELD_IN_MEMORY_BYTES = 1024 * 1024
# Fields name files inside attributes and `[sound:…]`, and other systems must be able to save them.
_AWKWARD = re.compile(r"""[\x00-\x1f\[\]{}<>:"'/\\|?*^&#%]""")


def store_bytes(learner: Learner, chunks: Iterable[bytes]) -> tuple[str, int]:
    """Store a file under its digest, and return that and its size. No row is written."""
    digest = hashlib.sha1(usedforsecurity=False)
    with tempfile.SpooledTemporaryFile(
        _HELD_IN_MEMORY_BYTES, dir=str(settings.FILE_UPLOAD_TEMP_DIR)
    ) as held:
        for chunk in chunks:
            digest.update(chunk)
            held.write(chunk)
        sha1, size = digest.hexdigest(), held.tell()
        path = MediaFile(owner=learner, sha1=sha1).storage_path
        # A crash may have left the start of this file behind.
        if default_storage.exists(path) and default_storage.size(path) != size:
            default_storage.delete(path)
        if not default_storage.exists(path):
            saved = default_storage.save(path, File(held))
            if saved != path:  # Another request stored the same bytes first.
                default_storage.delete(saved)
    return sha1, size


def add_media(*, learner: Learner, name: str, file: File[bytes]) -> MediaFile:
    """A name that other bytes already have gets a suffix, so that no card changes."""
    if not file.size:
        raise Refused(_("That file is empty."))
    if file.size > LARGEST_UPLOAD_MB * 1_000_000:
        raise Refused(_("A file can be at most %d MB.") % LARGEST_UPLOAD_MB)
    sha1, size = store_bytes(learner, file.chunks())
    tidy = PurePosixPath(_AWKWARD.sub("", unicodedata.normalize("NFC", name)).strip(" .") or "file")
    stem, suffix = tidy.stem[:60], tidy.suffix[:10].lower()
    with transaction.atomic():
        learner.lock()
        taken = learner.all_media.filter(name=stem + suffix).exclude(sha1=sha1).exists()
        stored, _made = learner.all_media.update_or_create(
            name=f"{stem}-{sha1[:16]}{suffix}" if taken else stem + suffix,
            sha1=sha1,
            defaults={"size": size, "batch": 0},
        )
    return stored
