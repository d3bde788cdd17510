"""Refitting a learner's recall model, and reading their whole log again under it."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from flashcards import jobs
from flashcards.bulk import chunks, update_rows
from flashcards.memory import RecallModel, ReviewLog, refit, refit_due
from flashcards.models import Card, Job, Learner, MemoryFit
from flashcards.stats.summaries import request_summary
from flashcards.study.changes import collection_changed, history_changed
from flashcards.study.history import load_history
from flashcards.study.log import changed_since, last_entry_id, rebuild_cards
from flashcards.study.memories import MEMORY_COLUMNS, mind_of, replayed_columns


@jobs.handles("refit", trains=gettext_noop("Recall"))
def refit_job(job: Job) -> jobs.Steps:
    learner = job.learner
    MemoryFit.objects.get_or_create(owner=learner)
    fits = MemoryFit.objects.filter(owner=learner)
    mind, seen_up_to = mind_of(learner), last_entry_id()
    log = load_history(learner.reviews, learner.all_cards.all())
    yield 0.2, _("Learning how you remember")

    model, adopted = mind.model, False
    if refit_due(mind.fit.answers_fitted, len(log)):
        result = refit(log, model)
        model, adopted = (result.model, True) if result.adopt else (model, False)
        progress = {"answers_fitted": len(log), "answers_since": 0, "fitted_at": timezone.now()}
    else:
        progress = {"answers_since": max(0, len(log) - mind.fit.answers_fitted)}
    yield 0.6, _("Updating your cards")

    yield from _replay(learner, model, log, seen_up_to)
    # The counts move last, so that a run which was cut short is made again in full.
    fits.update(**progress)
    collection_changed(learner)
    request_summary(learner)
    return {"adopted": adopted}


@jobs.handles("settle memories", every=timedelta(hours=24))
def settle_memories(job: Job) -> None:
    for fit in MemoryFit.objects.filter(needs_replay=True).select_related("owner"):
        history_changed(fit.owner)


def _replay(learner: Learner, model: RecallModel, log: ReviewLog, seen_up_to: int) -> jobs.Steps:
    replay = model.replay(log)
    memories = replayed_columns(model, replay)
    stored = learner.all_cards.values_list("pk", "memory").filter(memory__isnull=False)
    unchanged = {pk for pk, memory in stored if (memory,) == memories.get(pk, ())[:1]}
    stale = [pk for pk in memories if pk > 0 and pk not in unchanged]
    for done, ids in enumerate(chunks(stale, 2000)):
        with transaction.atomic():
            learner.lock()
            answered = changed_since(learner, seen_up_to)
            rows = [(*memories[pk], pk) for pk in ids if pk not in answered]
            update_rows(Card, MEMORY_COLUMNS, rows)
        yield 0.6 + 0.4 * done * 2000 / len(stale), _("Updating your cards")
    with transaction.atomic():
        learner.lock()
        MemoryFit.objects.filter(owner=learner).update(
            parameters=model.to_dict(), context=replay.context.to_dict(), needs_replay=False
        )
        if answered := changed_since(learner, seen_up_to):
            rebuild_cards(learner=learner, card_ids=answered)
