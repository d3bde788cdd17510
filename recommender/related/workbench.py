"""What updating and rebuilding share: the worker's graphs in memory, and writing results."""

from collections.abc import Collection, Iterable, Iterator
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from flashcards.bulk import chunks, insert_rows
from flashcards.library.cards import own_note_ids
from flashcards.models import Learner
from flashcards.study.look_alikes import keep_apart
from recommender.models.related import LikelyDuplicate
from recommender.related.core.building import restore
from recommender.related.core.cells import Cell
from recommender.related.core.graph import Graph
from recommender.related.core.likeness import Pair
from recommender.related.core.records import Verdicts
from recommender.related.reading import read_notes
from recommender.related.shelf import read_cell, read_contents, read_piece
from recommender.vectors import Bytes

_NODES_KEPT, _GRAPHS_KEPT = 120_000, 16
_ROWS_PER_STEP = 2000

# Only a saving of time: by learner, a stored graph's stamp and that graph solved. Latest last.
_solved: dict[int, tuple[UUID, Graph]] = {}


def take_graph(learner: Learner, stamp: UUID) -> Graph:
    """It leaves the bench, so that a job which fails leaves nothing half edited behind."""
    if _solved.get(learner.pk, (None,))[0] == stamp:
        return _solved.pop(learner.pk)[1]
    _solved.pop(learner.pk, None)
    contents = read_contents(stamp)
    return restore(contents.index(read_cell), map(read_piece, contents.attributes))


def keep_graph(learner: Learner, stamp: UUID, graph: Graph) -> None:
    _solved.pop(learner.pk, None)
    while _solved and (
        len(_solved) >= _GRAPHS_KEPT
        or len(graph.keys) + sum(len(kept.keys) for _stamp, kept in _solved.values()) > _NODES_KEPT
    ):
        del _solved[next(iter(_solved))]
    _solved[learner.pk] = stamp, graph


def cells_to_store(graph: Graph, numbers: Iterable[int]) -> list[tuple[int, Cell, Bytes]]:
    return [(n, graph.cell(n), graph.attributes[graph.members(n)]) for n in numbers]


def record_pairs(
    learner: Learner, pairs: list[Pair], verdicts: Verdicts, instead_of: Collection[int] | None
) -> Iterator[None]:
    """Replace the look-alikes and duplicates of some notes or of all, in short transactions."""
    likest = {(p.first, p.second): p for p in sorted(pairs, key=lambda pair: -pair.words)}
    apart = [ends for ends in likest if verdicts.get(ends, True)]
    yield from keep_apart(learner=learner, pairs=apart, instead_of=instead_of)

    stored = learner.likely_duplicates.all()
    if instead_of is not None:
        stored = stored.filter(Q(first__in=instead_of) | Q(second__in=instead_of))
    had = {(first, second): pk for pk, first, second in stored.values_list("pk", "first", "second")}
    wanted = set[tuple[int, int]]()
    for worded_alike in chunks(
        [ends for ends in likest if likest[ends].is_duplicate], _ROWS_PER_STEP
    ):
        notes = read_notes(learner, {pk for ends in worded_alike for pk in ends})
        shown = {pk: note.besides_words for pk, note in notes.items()}
        for first, second in worded_alike:
            # "What is this?" under two pictures is two questions.
            if first in shown and second in shown and shown[first] == shown[second]:
                wanted.add((first, second))
        yield
    for gone in chunks(had.keys() - wanted, _ROWS_PER_STEP):
        LikelyDuplicate.objects.filter(pk__in=[had[ends] for ends in gone]).delete()
        yield
    for new in chunks(sorted(wanted - had.keys()), _ROWS_PER_STEP):
        with transaction.atomic():
            learner.lock()
            present = set(own_note_ids(learner, {pk for ends in new for pk in ends}))
            # An update may have found the same pair between two steps of a rebuild.
            meanwhile = learner.likely_duplicates.filter(first__in={first for first, _ in new})
            still_new = set(new).difference(meanwhile.values_list("first", "second"))
            pairs_left = [ends for ends in new if ends in still_new and present >= {*ends}]
            rows = [(learner.pk, *ends, likest[ends].words) for ends in pairs_left]
            insert_rows(LikelyDuplicate, ["owner_id", "first_id", "second_id", "likeness"], rows)
        yield
