"""A synthetic site of many learners and published decks, for the library's benchmarks.

Each learner cares for two subjects, and mostly subscribes to and likes decks on those. Only the
benchmark's own learner has real copies; the others' subscriptions are rows alone.
"""

import random
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING

from benchmarks.harness import USER, Bench, Install, Site

if TYPE_CHECKING:
    from flashcards.models import Learner, Publication

LEARNERS, DECKS = 1000, 2000
GROUP_SIZE, NOTES_IN_A_DECK, TAKEN_BY_EACH = 25, 40, 12
SUBJECTS = {
    "spanish": "verbs subjunctive vocabulary travel phrases pronouns preterite idioms",
    "japanese": "kanji hiragana JLPT N5 N4 particles keigo vocabulary",
    "german": "cases articles verbs prepositions plurals Goethe vocabulary phrases",
    "french": "conjugation gender liaison DELF vocabulary idioms tenses phrases",
    "anatomy": "bones muscles nerves heart arteries skull thorax joints",
    "pharmacology": "antibiotics receptors dosing anaesthetics diuretics toxicity statins opioids",
    "chemistry": "elements reactions acids bonding organic orbitals kinetics isomers",
    "physics": "mechanics optics thermodynamics circuits waves relativity units quantum",
    "mathematics": "calculus algebra integrals matrices probability proofs geometry series",
    "history": "Rome revolutions dynasties treaties medieval empires wars monarchs",
    "geography": "capitals flags rivers mountains Europe Africa climate islands",
    "law": "contracts torts evidence property cases statutes procedure trusts",
    "music": "intervals chords scales composers notation cadences modes rhythm",
    "programming": "Python SQL algorithms git regex networking types shell",
    "biology": "cells genetics enzymes evolution ecology plants proteins viruses",
    "economics": "markets inflation trade elasticity money growth taxes games",
}


@contextmanager
def library_site(bench: Bench) -> Iterator[Site]:
    """A server on its own copy of the site, which is built on first use."""
    built = bench.folder / f"library-{LEARNERS}-{DECKS}.cairn"
    if not built.exists():
        install = Install.fresh(bench.folder / "loading")
        install.cairn("shell", "-v0", "-c", f"from {__name__} import populate; populate()")
        install.cairn("work")
        install.folder.rename(built)
    install = Install(bench.folder / "serving")
    shutil.rmtree(install.folder, ignore_errors=True)
    shutil.copytree(built, install.folder)
    with install.serving() as port:
        yield Site(install, port)


def populate(learners: int = LEARNERS, decks: int = DECKS) -> None:
    """Runs inside the site."""
    from django.contrib.auth.models import User
    from django.db import transaction
    from django.utils import timezone

    from flashcards import jobs
    from flashcards.models import Job, Publication
    from flashcards.sharing import groups, subscribing

    dice, now = random.Random(0), timezone.now()
    with transaction.atomic():
        own = User.objects.get(username=USER).learner
        people = [User.objects.create(username=f"learner{n}").learner for n in range(learners - 1)]
        for first in range(0, learners, GROUP_SIZE):
            teacher, *pupils = [own, *people][first : first + GROUP_SIZE]
            group = groups.create_group(learner=teacher, name=f"Class {first}", now=now)
            for pupil in pupils:
                pupil.memberships.create(group=group)
        shelves: dict[str, list[Publication]] = {subject: [] for subject in SUBJECTS}
        for n in range(decks):
            subject = list(SUBJECTS)[n % len(SUBJECTS)]
            publication = _publish(people[n % len(people)], subject, n, dice, now)
            shelves[subject] += [publication] if publication.on_site else []
        for pk in Job.objects.filter(kind="publish").values_list("pk", flat=True):
            jobs.run(pk)
        # The authors do not study, so nothing need be planned for them.
        Job.objects.exclude(owner=None).delete()
        for person in [*people, own]:
            for publication, liked in _choices(shelves, dice).items():
                if person == own:
                    subscribing.subscribe(learner=own, publication_id=publication.pk, now=now)
                elif publication.owner_id != person.pk:
                    studied = dice.randrange(NOTES_IN_A_DECK) if liked else 0
                    person.subscriptions.create(publication=publication, cards_studied=studied)
                if publication.owner_id != person.pk and dice.random() < 0.5:
                    stars = dice.randint(4, 5) if liked else dice.randint(1, 3)
                    person.ratings.create(publication=publication, stars=stars)
        subscribing.recount(Publication.objects.all())


def _publish(
    author: Learner, subject: str, number: int, dice: random.Random, now: datetime
) -> Publication:
    from flashcards.library.decks import ensure_deck
    from flashcards.library.note_types import stock_note_type
    from flashcards.library.text import note_texts
    from flashcards.models import FIELD_SEPARATOR, Card, Note
    from flashcards.sharing.groups import groups_of
    from flashcards.sharing.publishing import publish

    themes = dice.sample(SUBJECTS[subject].split(), 3)
    deck = ensure_deck(learner=author, name=f"{subject.title()} {themes[0]} {number}")
    note_type, notes = stock_note_type(learner=author, stock="basic"), []
    for n in range(NOTES_IN_A_DECK):
        # Enough different words to fill what the library keeps of a deck for searching.
        rare = ["".join(dice.choices("aeioubdklmnrst", k=7)) for _ in range(7)]
        fields = [f"{subject} {dice.choice(themes)} {rare[0]}", " ".join(rare[1:])]
        note = Note(owner=author, guid=f"{number}-{n}", note_type=note_type)
        note.content, note.created_ms, note.modified_ms = FIELD_SEPARATOR.join(fields), 1, 1
        note.search_text, note.sort_text = note_texts(fields, 0)
        notes.append(note)
    Card.objects.bulk_create(
        Card(owner=author, note=note, deck=deck, ordinal=0, position=n)
        for n, note in enumerate(Note.objects.bulk_create(notes))
    )
    on_site = dice.random() < 0.9
    return publish(
        learner=author,
        deck=deck,
        description=f"Cards on {subject}: {', '.join(themes)}. For a first course and its exam.",
        topics=[subject, *themes[:2]],
        on_site=on_site,
        groups=[] if on_site else groups_of(author),
        now=now,
    )


def _choices(shelves: dict[str, list[Publication]], dice: random.Random) -> dict[Publication, bool]:
    """Each deck that one learner takes, and whether it is on a subject of theirs."""
    cared_for = dice.sample(list(SUBJECTS), 2)
    chosen = {}
    for _ in range(TAKEN_BY_EACH):
        subject = dice.choice(cared_for if dice.random() < 0.85 else list(SUBJECTS))
        if shelf := shelves[subject]:
            chosen[shelf[int(len(shelf) * dice.random() ** 3)]] = subject in cared_for
    return chosen
