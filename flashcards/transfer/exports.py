"""Writing a learner's cards, or all that they own, to a file."""

from datetime import date, datetime
from pathlib import Path

from django.core.files import File
from django.utils import timezone
from django.utils.text import slugify
from django.utils.translation import gettext as _

from flashcards import jobs
from flashcards.days import to_ms
from flashcards.errors import Refused
from flashcards.exchange.anki.writer import write_package
from flashcards.exchange.tables.writer import write_csv
from flashcards.models import FIELD_SEPARATOR, Deck, Job, Learner
from flashcards.transfer import parcels
from flashcards.transfer.backup import write_backup
from flashcards.transfer.gathering import cards_in, gather, notes_in, tag_lists
from flashcards.transfer.pacing import stage, tuned_for_bulk

EXPORT = "export"
PACKAGE, TABLE, BACKUP = FORMATS = ("apkg", "csv", "zip")


def export_file(
    *, learner: Learner, path: Path, deck: Deck | None = None, progress: bool = True, now: datetime
) -> jobs.Steps:
    """The format goes by the extension of `path`."""
    extension = path.suffix.lower().removeprefix(".")
    check_export(extension, deck, progress)
    if extension == BACKUP:
        yield from stage(write_backup(learner, path, now), 0, 1, _("Packing everything"))
    elif extension == TABLE:
        _write_table(learner, deck, path)
    else:
        gathering = gather(learner=learner, deck=deck, progress=progress, now=now)
        with tuned_for_bulk(), parcels.scratch_folder() as scratch:
            collection = yield from stage(gathering, 0, 0.5, _("Gathering cards"))
            yield 0.5, _("Packing them")
            write_package(collection, path, now_ms=to_ms(now), scratch=scratch)


def check_export(extension: str, deck: Deck | None, progress: bool) -> None:
    if extension not in FORMATS:
        raise Refused(_("The file’s name must end in .apkg, .csv or .zip."))
    if extension == BACKUP and (deck or not progress):
        raise Refused(_("A backup always holds every deck, with its progress."))


def start_export(
    *, learner: Learner, extension: str, deck: Deck | None = None, progress: bool = True
) -> Job:
    check_export(extension, deck, progress)
    deck_id = deck.pk if deck else None
    return jobs.enqueue(EXPORT, learner, extension=extension, deck=deck_id, progress=progress)


@jobs.handles(EXPORT, watched=True)
def run_export(job: Job) -> jobs.Steps:
    learner, now, wanted = job.learner, timezone.now(), job.arguments
    deck = learner.decks.filter(pk=wanted["deck"]).first()
    if wanted["deck"] and not deck:
        raise Refused(_("That deck no longer exists."))
    stem = slugify(deck.leaf_name, allow_unicode=True)[:80] if deck else ""
    name = (
        f"{stem or 'cairn'}-{date.fromordinal(learner.calendar.today(now))}.{wanted['extension']}"
    )
    with parcels.scratch_folder() as folder:
        path = folder / f"export.{wanted['extension']}"
        yield from export_file(
            learner=learner, path=path, deck=deck, progress=wanted["progress"], now=now
        )
        with path.open("rb") as file:
            parcel = parcels.store_parcel(learner=learner, name=name, file=File(file))
        return {"parcel_id": parcel.pk, "name": name, "size": path.stat().st_size}


def _write_table(learner: Learner, deck: Deck | None, path: Path) -> None:
    notes = notes_in(learner, deck)
    tags = tag_lists(learner, notes)
    deck_names = dict(learner.decks.values_list("pk", "name"))
    # Last wins: a note is listed under the deck of its first card.
    homes = dict(cards_in(learner, deck).order_by("-ordinal").values_list("note", "deck"))
    rows = list(notes.values_list("pk", "guid", "note_type", "content"))
    used = {row[2] for row in rows}
    types = {one.pk: one for one in learner.note_types if one.pk in used}

    layouts = {tuple(one.field_names) for one in types.values()}
    numbered = [f"field {number + 1}" for number in range(max(map(len, layouts), default=2))]
    write_csv(
        path,
        (
            [
                guid,
                types[kind].name,
                deck_names.get(homes.get(pk, 0), ""),
                tags.get(pk, ""),
                *content.split(FIELD_SEPARATOR),
            ]
            for pk, guid, kind, content in rows
        ),
        list(layouts.pop()) if len(layouts) == 1 else numbered,
    )
