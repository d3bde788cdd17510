"""What the rest of Cairn tells the scheduler, as job rows in the caller's transaction."""

from datetime import datetime

from flashcards import jobs
from flashcards.models import Job, Learner


def collection_changed(learner: Learner) -> None:
    """Cards, decks, minutes, exams or limits are no longer what the stored plan was made for."""
    jobs.enqueue("replan", learner)


def history_changed(learner: Learner) -> None:
    """The log has gained enough for the recall model to be fitted again."""
    jobs.enqueue("refit", learner)


def replanning_held(learner: Learner, *, until: datetime) -> None:
    """For work in many steps, each of which would otherwise be followed by a new plan."""
    learner.jobs.filter(kind="replan", state=Job.State.WAITING).update(run_after=until)
