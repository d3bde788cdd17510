"""Which cards an exam covers."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import reduce
from operator import or_

from django.db.models import Q, QuerySet

from flashcards.bulk import chunks, fetch
from flashcards.leitner import Plan
from flashcards.models import LEVEL_SEPARATOR, Card, Deck, Exam, Learner, NoteTag, Tag
from flashcards.models.library import subtree

_TAGS_OF = "SELECT note_id, tag_id FROM flashcards_notetag WHERE note_id"


@dataclass(frozen=True)
class Coverage:
    """The day of the next exam, by the id of each deck and each tag that has one."""

    decks: dict[int, int] = field(default_factory=dict)
    tags: dict[int, int] = field(default_factory=dict)

    @property
    def condition(self) -> Q:
        tagged = NoteTag.objects.filter(tag__in=self.tags).values("note")
        return Q(deck__in=self.decks) | Q(note__in=tagged)

    @property
    def sql(self) -> str:
        """The same condition, for a walk along an index of cards that stops early."""
        tagged = f"{_TAGS_OF} = flashcards_card.note_id"
        by_tag = f" OR EXISTS ({tagged} AND +tag_id IN {_listed(self.tags)})" if self.tags else ""
        return f"(+deck_id IN {_listed(self.decks)}{by_tag})"

    def may_reach(self, deck_id: int) -> bool:
        return bool(self.tags) or deck_id in self.decks

    def days(self, cards: Iterable[Card]) -> dict[int, int]:
        """The day of the next exam, for each of these cards that has one."""
        cards = list(cards)
        by_note: dict[int, list[int]] = {card.note_id: [] for card in cards}
        for notes in chunks(by_note if self.tags else ()):
            for note, tag in fetch(f"{_TAGS_OF} IN {_listed(notes)}", None):
                by_note[note].append(self.tags.get(tag, 0))
        days = {c.pk: {self.decks.get(c.deck_id, 0), *by_note[c.note_id]} - {0} for c in cards}
        return {pk: min(own) for pk, own in days.items() if own}


def coming_exams(learner: Learner, today: int) -> list[Exam]:
    """Soonest first."""
    exams = learner.exams.filter(date__gt=date.fromordinal(today), deck__deletion=None)
    return list(exams.select_related("deck", "tag").order_by("date", "pk"))


def coverage_of(learner: Learner, exams: list[Exam]) -> Coverage:
    """Each exam's deck or tag, and all below it."""
    return Coverage(
        _with_those_below(learner.decks, [(exam.deck, exam.date) for exam in exams if exam.deck]),
        _with_those_below(learner.tags, [(exam.tag, exam.date) for exam in exams if exam.tag]),
    )


def planned_exams(learner: Learner, plan: Plan, today: int) -> Coverage:
    """Without a query when the plan knows of none."""
    return coverage_of(learner, coming_exams(learner, today)) if plan.exams else Coverage()


def _with_those_below(
    rows: QuerySet[Deck] | QuerySet[Tag], tops: list[tuple[Deck | Tag, date]]
) -> dict[int, int]:
    if not tops:
        return {}
    days = [(top.key + LEVEL_SEPARATOR, day.toordinal()) for top, day in tops]
    below = rows.filter(reduce(or_, (subtree(top.name) for top, _day in tops)))
    return {
        pk: min(covering)
        for pk, key in below.values_list("pk", "key")
        if (covering := [day for start, day in days if (key + LEVEL_SEPARATOR).startswith(start)])
    }


def _listed(ids: Iterable[int]) -> str:
    return f"({', '.join(f'{pk:d}' for pk in ids) or 0})"
