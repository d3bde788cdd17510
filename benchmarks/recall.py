"""Refitting the recall model, beside Anki's FSRS optimiser on the same log."""

import json
import time
import tracemalloc
from collections.abc import Iterator

import fsrs_rs_python as fsrs
import numpy as np

from benchmarks.collection import make_collection
from benchmarks.harness import Bench, Row, median_ms
from flashcards.memory import Context, Grade, RecallModel, ReviewLog, pack, refit, unpack
from flashcards.memory.log import DAY_MS

NOW_MS = 1_800_000_000_000


def run(bench: Bench) -> Iterator[Row]:
    reviews = make_collection(bench.notes, bench.reviews, 0, NOW_MS).reviews
    log = ReviewLog.of(*(reviews[name] for name in ("card_id", "time_ms", "grade", "duration_ms")))
    prior = RecallModel.prior()

    seconds = median_ms(lambda: refit(log, prior), 3) / 1000
    yield Row(
        "Refit the recall model (peer: FSRS)", seconds, "s", "ratio ≤ 0.5", _fsrs_seconds(log)
    )

    tracemalloc.start()
    model = refit(log, prior).model
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Row("Memory taken by a refit", peak / 1e6, "MB", "≤ 1000 MB")
    yield Row("Replay the log", median_ms(lambda: model.replay(log), 3) / 1000, "s", "≤ 1 s")

    replay = model.replay(log)
    card, stored = pack(replay.memories[:1]), json.dumps(replay.context.to_dict())

    def answer() -> object:
        memory, context = model.answer(
            unpack(card),
            Context.from_dict(json.loads(stored)),
            time_ms=NOW_MS,
            delay_days=9.0,
            grade=Grade.GOOD,
            seconds=5.0,
        )
        return pack(memory), json.dumps(context.to_dict())

    yield Row("Update a stored memory after an answer", median_ms(answer, 500), "ms", "≤ 1 ms")


def _fsrs_seconds(log: ReviewLog) -> float:
    """The optimiser alone, on every core: building its input in Python is not held against it."""
    histories: dict[int, list[fsrs.FSRSReview]] = {}
    last_day: dict[int, int] = {}
    items = []
    for card, day, grade in np.column_stack([log.card, log.time_ms // DAY_MS, log.grade]).tolist():
        gap, last_day[card] = day - last_day.get(card, day), day
        histories.setdefault(card, []).append(fsrs.FSRSReview(grade, gap))
        if gap > 0:
            items.append(fsrs.FSRSItem(histories[card]))
    start = time.perf_counter()
    fsrs.FSRS(fsrs.DEFAULT_PARAMETERS).compute_parameters(items)
    return time.perf_counter() - start
