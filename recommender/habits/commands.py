"""The actions that habits are made of, which are also the palette's commands.

An action is the name of a page's route, or "study:ID" or "deck:ID" for one of the learner's decks.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from flashcards.models import Learner
from flashcards.templatetags.decks import levels
from recommender.habits.history import ipam_of
from recommender.text import fold

SHOWN = 8
LONGEST_QUERY = 200

# By route: icon and label. Without a history, the palette lists them in this order.
PAGES = {
    "study": ("play", gettext_lazy("Study")),
    "add-note": ("plus", gettext_lazy("Add cards")),
    "browse": ("search", gettext_lazy("Browse cards")),
    "plan": ("calendar", gettext_lazy("Plan")),
    "stats": ("chart", gettext_lazy("Progress")),
    "library": ("library", gettext_lazy("Library of shared decks")),
    "recommended": ("spark", gettext_lazy("Decks for you and your goals")),
    "groups": ("person", gettext_lazy("Groups")),
    "calendars": ("calendar", gettext_lazy("Calendars")),
    "timeline": ("clock", gettext_lazy("Timeline")),
    "import": ("upload", gettext_lazy("Import cards")),
    "sprint": ("clock", gettext_lazy("Timed sprint")),
    "new-deck": ("plus", gettext_lazy("New deck")),
    "add-exam": ("flag", gettext_lazy("Add an exam")),
    "add-days-off": ("moon", gettext_lazy("Take days off")),
    "memory": ("chart", gettext_lazy("Memory")),
    "by-meaning": ("search", gettext_lazy("Search by meaning")),
    "topic-map": ("compass", gettext_lazy("Topic map")),
    "duplicates": ("decks", gettext_lazy("Duplicates")),
    "label-events": ("flag", gettext_lazy("Pick your landmarks")),
    "manage-decks": ("decks", gettext_lazy("Organise decks")),
    "tags": ("tag", gettext_lazy("Tags")),
    "note-types": ("edit", gettext_lazy("Note types")),
    "changes": ("undo", gettext_lazy("Undo recent changes")),
    "export": ("download", gettext_lazy("Export and back up")),
    "bin": ("bin", gettext_lazy("Bin")),
    "habits": ("compass", gettext_lazy("Habits and history")),
    "settings": ("settings", gettext_lazy("Settings")),
}


@dataclass(frozen=True)
class Command:
    action: str
    icon: str
    label: str
    # What it is about, which completes from its first letter as the label does.
    subject: str = ""

    @property
    def url(self) -> str:
        route, _colon, argument = self.action.partition(":")
        if route == "deck":
            return reverse(route, args=[argument])
        name = "deck" if route == "study" else "q"
        return reverse(route, query={name: argument} if argument else None)


def page_command(route: str) -> Command:
    icon, label = PAGES[route]
    return Command(route, icon, str(label))


def action_of(request: HttpRequest) -> str | None:
    """What opening this page amounts to. The view has checked that a deck is the learner's."""
    match = request.resolver_match
    if match is None or match.namespace:
        return None
    if match.url_name == "deck":
        return f"deck:{match.kwargs['deck_id']}"
    deck = request.GET.get("deck", "")
    if match.url_name == "study" and deck.isdecimal():
        return f"study:{int(deck)}"
    return match.url_name if match.url_name in PAGES else None


def all_commands(learner: Learner) -> Iterator[Command]:
    yield from map(page_command, PAGES)
    study, opening = _("Study %s"), _("Open %s")
    for pk, name in learner.decks.order_by("key").values_list("pk", "name"):
        path = levels(name)
        yield Command(f"study:{pk}", "play", study % path, path)
        yield Command(f"deck:{pk}", "decks", opening % path, path)


def completions(*, learner: Learner, typed: str = "", count: int = SHOWN) -> list[Command]:
    """Those that fit what has been typed, the likeliest first."""
    typed = " ".join(typed.split())
    wanted = fold(typed)
    ranks = {action: rank for rank, action in enumerate(ipam_of(learner).predicted())}
    fitting = [(fit, each) for each in all_commands(learner) if (fit := _fit(each, wanted))]
    fitting.sort(key=lambda pair: (-pair[0], ranks.get(pair[1].action, len(ranks))))
    search = [Command(f"browse:{typed}", "search", _("Search cards for “%s”") % typed)]
    return [command for _fits, command in fitting[: count - bool(typed)]] + search * bool(typed)


def _fit(command: Command, wanted: str) -> int:
    """3 from the start of its label or of a deck's name, 2 from that of words, 1 inside, or 0."""
    if not wanted:
        return 3
    label, parts = fold(command.label), wanted.split()
    if not all(part in label for part in parts):
        return 0
    if label.startswith(wanted) or f" › {wanted}" in f" › {fold(command.subject)}":
        return 3
    if all(f" {part}" in f" {label}" for part in parts):
        return 2
    # One Latin letter is inside nearly everything; one Han character is a word.
    return int(len(wanted) > 1 or not wanted.isascii())
