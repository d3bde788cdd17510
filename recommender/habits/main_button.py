"""What the home page offers first. It reads only what that page has loaded already."""

from dataclasses import dataclass

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from flashcards.models import LEVEL_SEPARATOR
from flashcards.study.workload import Workload
from flashcards.templatetags.cairn import minutes
from recommender.habits.commands import PAGES, Command, page_command

# Pages that one passes through, or visits once, make poor suggestions.
_NEVER_OFFERED = {"study", "settings", "bin", "changes", "import", "habits"}
_LONGEST_NAME = 40


@dataclass(frozen=True)
class MainButton:
    command: Command
    # Whether there is work today outside it.
    leaves_work: bool = False


def main_button(work: Workload) -> MainButton | None:
    """The likeliest study while some is due, then the likeliest page. None for the usual button."""
    likely = work.learner.likely_actions.split() if work.learner.remembers_habits else []
    if not work.cards:
        page = next((a for a in likely if a in PAGES and a not in _NEVER_OFFERED), None)
        return MainButton(page_command(page)) if page else None
    for action in likely:
        if action == "study":
            return None
        deck_id = int(action.partition(":")[2] or 0)
        if deck_id in work.tree.rows and (button := _continuing(work, deck_id)):
            return button
    return None


def _continuing(work: Workload, deck_id: int) -> MainButton | None:
    inside = work.tree.under(deck_id)
    busy = {pk: seconds for pk, seconds in work.left.seconds.items() if seconds}
    seconds = sum(spent for pk, spent in busy.items() if pk in inside)
    if not seconds:
        return None
    name = Truncator(work.tree.rows[deck_id].name.split(LEVEL_SEPARATOR)[-1]).chars(_LONGEST_NAME)
    label = _("Continue: %(deck)s, %(time)s") % {"deck": name, "time": minutes(seconds / 60)}
    return MainButton(Command(f"study:{deck_id}", "play", label), not inside.issuperset(busy))
