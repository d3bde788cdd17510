"""What a group's owner sees of an assigned deck.

Cards are found by the publication's guids and described in its words, so nothing shows that a
member added to the deck or wrote in it.
"""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Avg, Count, Max, Q, QuerySet

from flashcards.days import from_ms, to_ms
from flashcards.memory import Grade
from flashcards.models import Assignment, Card, Learner, Note, Phase, Publication, Review
from flashcards.sharing.groups import members_of, own_assignment
from flashcards.sharing.preview import published_notes
from flashcards.sharing.words import field_texts

HARDEST_SHOWN, HARDEST_WEIGHED = 10, 40


@dataclass
class MemberProgress:
    id: int
    name: str
    started: int = 0
    learned: int = 0
    last_studied: datetime | None = None


@dataclass
class HardCard:
    front: str
    back: str
    ordinal: int
    has_siblings: bool
    people: int
    answers: int
    misses: int

    @property
    def miss_rate(self) -> float:
        return self.misses / self.answers


@dataclass
class GroupProgress:
    assignment: Assignment
    cards: int
    members: list[MemberProgress]
    hardest: list[HardCard]


def copied_cards(
    publication: Publication, owners: QuerySet[Learner], guids: list[str] | None = None
) -> QuerySet[Card]:
    published = published_notes(publication).values("guid") if guids is None else guids
    copies = Note.objects.filter(owner__in=owners.order_by().values("pk"), guid__in=published)
    return Card.objects.filter(note__in=copies.values("pk"), deletion=None)


def group_progress(*, learner: Learner, assignment_id: int) -> GroupProgress:
    assignment = own_assignment(learner, assignment_id)
    publication = assignment.publication
    members = members_of(assignment.group).exclude(pk=publication.owner_id)
    rows = {member.pk: MemberProgress(member.pk, str(member)) for member in members}
    # Or else assigning a deck for a moment would show who has been studying it in private.
    since = copied_cards(publication, members).filter(
        last_review_ms__gte=to_ms(assignment.assigned_at)
    )
    members = members.filter(pk__in=list(since.values_list("owner", flat=True).distinct()))
    started = copied_cards(publication, members).filter(last_review_ms__isnull=False)
    totals = started.values_list("note__owner").annotate(
        Count("pk"), learned=Count("pk", filter=Q(phase=Phase.REVIEW)), last=Max("last_review_ms")
    )
    for pk, count, learned, last_ms in totals:
        if row := rows.get(pk):
            # They may have given a note more cards than its author did.
            row.started, row.learned = (min(n, publication.card_count) for n in (count, learned))
            row.last_studied = from_ms(last_ms)
    hardest = _hardest(publication, members, started)
    return GroupProgress(assignment, publication.card_count, list(rows.values()), hardest)


def _hardest(
    publication: Publication, members: QuerySet[Learner], started: QuerySet[Card]
) -> list[HardCard]:
    """The cards' difficulties give a short list, so that only a few logs are read."""
    by_difficulty = started.values_list("note__guid", "ordinal").annotate(mean=Avg("difficulty"))
    guids = [row[0] for row in by_difficulty.order_by("-mean", "note__guid")[:HARDEST_WEIGHED]]
    cards = copied_cards(publication, members, guids)
    answers = Review.objects.filter(card__in=cards.values("pk"), kind__in=Review.ANSWERS).standing()
    tallies = answers.values_list("card__note__guid", "card__ordinal").annotate(
        people=Count("card", distinct=True),
        answers=Count("pk"),
        misses=Count("pk", filter=Q(grade=Grade.AGAIN)),
    )
    notes = {note.guid: note for note in publication.notes.filter(guid__in=guids)}
    hard = []
    for guid, ordinal, *counts in tallies.filter(misses__gt=0):
        front, back, *_rest = *field_texts(notes[guid].content), "", ""
        hard.append(HardCard(front[:200], back[:200], ordinal, len(notes[guid].cards) > 1, *counts))
    # As if each had two more passes, so that a single miss does not lead the list.
    hard.sort(key=lambda card: (-card.misses / (card.answers + 2), card.front, card.ordinal))
    return hard[:HARDEST_SHOWN]
