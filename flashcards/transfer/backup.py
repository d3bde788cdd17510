"""Writing everything that a learner owns to a zip file."""

import zipfile
from datetime import datetime
from pathlib import Path

from flashcards.exchange.backup import BackupWriter
from flashcards.models import Learner
from flashcards.transfer import sections
from flashcards.transfer.gathering import stored_chunks, stored_files
from flashcards.transfer.pacing import Work, slices

ROWS_PER_PAGE = 5000
FILES_PER_STEP = 200
SETTINGS = [f for f in Learner._meta.concrete_fields if f.editable and not f.primary_key]


def write_backup(learner: Learner, path: Path, now: datetime) -> Work[None]:
    settings = {field.name: getattr(learner, field.attname) for field in SETTINGS}
    # Ids first and children before parents, so that study can go on without leaving a row orphaned.
    ids = {
        section: list(section.rows_of(learner).order_by("pk").values_list("pk", flat=True))
        for section in reversed(sections.included)
    }
    files = list({file.sha1: file for file in stored_files(learner)}.values())
    rows_share = 0.5 if files else 1
    total, done = sum(map(len, ids.values())), 0

    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        backup = BackupWriter(file, {"made": now, "settings": settings})
        for section in sections.included:
            columns = ["pk", *(field.name for field in section.fields)]
            for part, _share in slices(len(ids[section]), ROWS_PER_PAGE):
                page = section.model._base_manager.filter(pk__in=ids[section][part]).order_by("pk")
                if rows := list(page.values_list(*columns)):
                    backup.add_rows(section.label, columns, rows)
                done += len(rows)
                yield rows_share * done / total
        for part, share in slices(len(files), FILES_PER_STEP):
            for media in files[part]:
                backup.add_media(media.sha1, stored_chunks(media))
            yield rows_share + (1 - rows_share) * share
