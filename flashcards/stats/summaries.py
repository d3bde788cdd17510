"""Making and storing summaries, and bringing one up to date with the end of the log."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import uuid4

import numpy as np
from django.db import transaction
from django.db.models import Count, Max, Q
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from flashcards import jobs
from flashcards.bulk import numeric_columns
from flashcards.memory import ReviewLog
from flashcards.memory.log import Bools, Floats, Ints
from flashcards.models import LEVEL_SEPARATOR, Card, Job, Learner, NoteTag, Review, StoredSummary
from flashcards.stats import shelf
from flashcards.stats.calibration import backtest
from flashcards.stats.itinerary import Itinerary
from flashcards.stats.sampling import DAYS_AHEAD, days_to_keep, ends_ms
from flashcards.stats.scope import Members, Scope, integers, listed
from flashcards.stats.summary import LAYOUT, MOST_KEPT, WORTH_KEEPING, Summary
from flashcards.stats.tallies import COLUMNS
from flashcards.stats.traces import NO_TRACES, Traces, load_practice, trace
from flashcards.study.history import load_history
from flashcards.study.log import last_entry_id
from flashcards.study.memories import mind_of

JOB = "summarise"
# A log of up to this many entries is summarised for each request, and never stored.
SHORT_LOG = 1000
# In cards answered since a summary: when to ask for a new one, and when to wait for it.
LONG_TAIL, TOO_LONG_TAIL = 300, 3000
_MOVES_DUE_DATE_ONLY = [Review.Kind.REPLAN, Review.Kind.RESCHEDULE]


class NotReady(Exception):
    """The log is too long to read in a request, and the worker has been asked to."""

    def __init__(self, job: Job) -> None:
        self.job = job


@dataclass(frozen=True)
class Reading:
    """The log as it stands: a summary, except for the cards that have changed since."""

    summary: Summary
    itinerary: Itinerary
    learner: Learner
    # As `load_history` numbers them, so negative for a card that is gone for good.
    changed: Ints
    stored: bool = True

    def unchanged(self) -> Bools:
        """Which of the summary's cards it is still right about."""
        # One that is gone for good may be in the summary under the id that it had.
        return ~self.summary.traces.among(np.append(self.changed, self._former_ids))

    @property
    def _former_ids(self) -> Ints:
        return -2 - self.changed[self.changed < 0]

    def fresh_traces(self, members: Members) -> Traces:
        ids = self.changed
        if len(ids) and members.worked is not None:
            ids = ids[np.isin(ids, members.worked)]
        if not len(ids):
            return NO_TRACES
        chosen = Q(card__in=ids.tolist())
        if (ids < 0).any():
            gone = self.learner.log.filter(card=None).alias(was=Coalesce("former_card", 0))
            chosen |= Q(pk__in=gone.filter(was__in=self._former_ids.tolist()).values("pk"))
        entries = Review.objects.filter(chosen).standing()
        history = load_history(entries, Card.objects.filter(pk__in=ids.tolist()))
        return trace(self.summary.model, history, load_practice(entries), self.itinerary)


def read_log(learner: Learner, now: datetime) -> Reading:
    itinerary, found = Itinerary.of(learner), _stored(learner)
    if found is None:
        if _is_long(learner):
            raise NotReady(_summary_on_its_way(learner))
        cards = Card.objects.filter(pk__in=learner.log.values("card"))
        history = load_history(learner.reviews, cards)
        summary = _summarise(learner, itinerary, history, backtest(_unpredicted(learner, history)))
        return Reading(summary, itinerary, learner, np.zeros(0, np.int64), stored=False)
    stored, summary = found
    changed = _tail(stored)
    if len(changed) > TOO_LONG_TAIL:
        raise NotReady(_summary_on_its_way(learner))
    is_old = now - stored.made_at > timedelta(days=DAYS_AHEAD - 2)
    if is_old or len(changed) > LONG_TAIL or summary.itinerary_key != itinerary.key:
        _summary_on_its_way(learner)
    return Reading(summary.dated(itinerary), itinerary, learner, changed)


def request_summary(learner: Learner) -> None:
    jobs.enqueue(JOB, learner)


@jobs.handles(JOB)
def summarise_job(job: Job) -> jobs.Steps:
    learner, now = job.learner, timezone.now()
    with transaction.atomic():
        # Under the lock, no entry with a lower id can still be waiting to commit.
        learner.lock()
        reach = {"batch": learner.published_batch, "last_entry": last_entry_id()}
    if not _is_long(learner):
        StoredSummary.objects.filter(owner=learner).delete()
        shelf.clear(learner.pk)
        return
    yield 0.1, _("Reading your history")
    history = load_history(learner.reviews, learner.all_cards.all())
    yield 0.4, _("Reading your history")
    # Only an import adds to the history that came without predictions.
    earlier = _stored(learner)
    tested = earlier[1].backtest if earlier else backtest(_unpredicted(learner, history))
    yield 0.6, _("Adding it up")
    summary = _summarise(learner, Itinerary.of(learner), history, tested)
    yield 0.8, _("Adding it up")
    today = learner.calendar.today(now)
    days = days_to_keep(int(summary.traces.rows["day"].min(initial=today)), today)
    members = (scope.members() for scope in _large_scopes(learner))
    version = uuid4()
    shelf.write(learner.pk, version, summary.keeping(members, ends_ms(learner.calendar, days)))
    StoredSummary(owner=learner, version=version, layout=LAYOUT, made_at=now, **reach).save()
    shelf.clear(learner.pk, keep=version)


@jobs.handles("renew summaries", every=timedelta(hours=12))
def renew_summaries(job: Job) -> None:
    for stored in StoredSummary.objects.select_related("owner"):
        if len(_tail(stored)):
            request_summary(stored.owner)


def _stored(learner: Learner) -> tuple[StoredSummary, Summary] | None:
    for stored in StoredSummary.objects.filter(owner=learner):
        is_usable = (stored.layout, stored.batch) == (LAYOUT, learner.published_batch)
        if is_usable and (summary := shelf.read(learner.pk, stored.version)):
            return stored, summary
    return None


def _is_long(learner: Learner) -> bool:
    return learner.log[SHORT_LOG:].exists()


def _tail(stored: StoredSummary) -> Ints:
    """The cards with entries that the summary lacks."""
    later = f"""
        flashcards_review WHERE owner_id = {stored.pk:d} AND batch = 0
        AND id > {stored.last_entry:d} AND kind NOT IN ({listed(_MOVES_DUE_DATE_ONLY)})
    """
    return np.unique(integers(later, "COALESCE(card_id, -2 - COALESCE(former_card, 0))")[0])


def _summary_on_its_way(learner: Learner) -> Job:
    running = learner.jobs.filter(kind=JOB, state=Job.State.RUNNING).first()
    return running or jobs.enqueue(JOB, learner)


def _summarise(
    learner: Learner, itinerary: Itinerary, history: ReviewLog, tested: Floats
) -> Summary:
    model = mind_of(learner).model
    traces = trace(model, history, load_practice(learner.reviews), itinerary)
    last_link = NoteTag.objects.aggregate(last=Max("pk"))["last"] or 0
    links = NoteTag.objects.filter(tag__in=learner.tags, batch__lte=learner.published_batch)
    # A summary that is stored must know the tags of cards that are yet to be answered too.
    if not _is_long(learner):
        links = links.filter(note__in=traces.cards["note"].tolist())
    notes, tags = numeric_columns(links.order_by("note"), "note", "tag").astype(np.int64)
    no_cards, nothing = np.zeros((1, len(traces.cards)), np.bool_), np.zeros(0, np.int64)
    return Summary(
        model=model,
        itinerary_key=itinerary.key,
        traces=traces,
        tagged_notes=notes,
        tags=tags,
        last_link=np.array(last_link),
        backtest=tested,
        worked=no_cards,
        days=nothing,
        activity=np.zeros((1, 0, COLUMNS)),
        studied=no_cards,
        instants_ms=nothing,
        recall=np.zeros((1, 0, 2)),
    )


def _unpredicted(learner: Learner, history: ReviewLog) -> ReviewLog:
    """The history from before the first answer that had a prediction stored with it."""
    predicted = learner.all_reviews.filter(predicted__isnull=False).order_by("time_ms")
    first_ms = predicted.values_list("time_ms", flat=True).first()
    return history if first_ms is None else history[history.time_ms < first_ms]


def _large_scopes(learner: Learner) -> Iterator[Scope]:
    """Everything, then the largest decks and tags."""
    yield Scope(learner)
    decks = {deck.key: deck for deck in learner.decks}
    for key in _largest(learner.decks.values_list("key").annotate(size=Count("cards"))):
        yield Scope(learner, deck=decks.get(key))
    for key in _largest(learner.tags.values_list("key").annotate(size=Count("notetag"))):
        yield Scope(learner, tag=key)


def _largest(sizes: Iterable[tuple[str, int]]) -> list[str]:
    totals = Counter[str]()
    for key, size in sizes:
        while key:
            totals[key] += size
            key = key.rpartition(LEVEL_SEPARATOR)[0]
    return [key for key, size in totals.most_common(MOST_KEPT) if size >= WORTH_KEEPING]
