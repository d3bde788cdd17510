from pathlib import PurePosixPath

from django.utils.translation import gettext_noop

from flashcards.exchange.records import Collection, MediaRecord
from flashcards.library.media import store_bytes
from flashcards.models import MediaFile
from flashcards.rendering import rename_media
from flashcards.transfer.batch import HiddenBatch
from flashcards.transfer.pacing import Work, slices
from flashcards.transfer.report import MEDIA_ADDED, Report

FILES_PER_STEP = 100
RENAMED = gettext_noop("A media file got a new name, because you have another with its name")


def import_media(
    batch: HiddenBatch, media: list[MediaRecord], report: Report
) -> Work[dict[str, str]]:
    """Returns the new names of the files whose own were taken."""
    digests = dict(batch.learner.media.values_list("name", "sha1")) if media else {}
    renames = {}
    for part, share in slices(len(media), FILES_PER_STEP):
        stored = []
        try:
            for name, chunks in media[part]:
                # A formula's picture is named after its source, so the one here is as good.
                if name in digests and name.startswith("latex-"):
                    continue
                sha1, size = store_bytes(batch.learner, chunks())
                file = MediaFile(name=name, sha1=sha1, size=size, **batch.hidden)
                if digests.get(name, sha1) != sha1:
                    path = PurePosixPath(name)
                    file.name = renames[name] = f"{path.stem[:200]}-{sha1[:12]}{path.suffix}"
                if file.name not in digests:
                    digests[file.name] = sha1
                    stored.append(file)
                    if name in renames:
                        report.notices.add(RENAMED, f"{name} → {file.name}")
        finally:
            # Also after a damaged file, so that the sweep finds the bytes stored before it.
            with batch.writing():
                MediaFile.objects.bulk_create(stored)
        report.counts[MEDIA_ADDED] += len(stored)
        yield share
    return renames


def follow_renames(collection: Collection, renames: dict[str, str]) -> None:
    if not renames:
        return
    collection.notes = [
        note._replace(fields=rename_media(note.fields, renames)) for note in collection.notes
    ]

    def in_code(code: str) -> str:
        code = rename_media(code, renames)
        # Scripts and style sheets name a template's own files in any number of ways.
        for old, new in renames.items():
            code = code.replace(old, new) if old.startswith("_") and "." in old else code
        return code

    for note_type in collection.note_types:
        note_type.css = in_code(note_type.css)
        for template in note_type.templates:
            template["front"], template["back"] = map(
                in_code, (template["front"], template["back"])
            )
