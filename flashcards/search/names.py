"""Terms that name a deck, a tag, a note type, a template or an id."""

import re
from collections import defaultdict

from django.db.models import Exists, F, OuterRef, Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from flashcards.models import LEVEL_SEPARATOR, NoteTag
from flashcards.models.library import name_key
from flashcards.search.errors import SearchError
from flashcards.search.patterns import Wildcard
from flashcards.search.registry import Scope, keyword
from flashcards.search.sql import among, like
from flashcards.search.words import expression_test

# A tag on more notes than this fills a page sooner by testing cards than by listing its notes.
COMMON = 20_000
NOTHING = Q(pk__in=[])
_IDS = re.compile(r"[0-9]{1,18}(,[0-9]{1,18})*")


def with_children(value: str) -> Q:
    pattern = Wildcard.read(value).like
    return like("key", pattern) | like("key", f"{pattern}{LEVEL_SEPARATOR}%")


@keyword("deck", "deck:Spanish::Verbs", gettext_lazy("In that deck or one below it"))
def in_deck(scope: Scope, value: str) -> Q:
    decks = scope.learner.decks.filter(with_children(value))
    return among("deck", decks.values_list("pk", flat=True))


@keyword("tag", "tag:verbs", gettext_lazy("With that tag or one below it; tag:none has no tags"))
def tagged(scope: Scope, value: str) -> Q:
    learner = scope.learner
    links = NoteTag.objects.filter(batch__lte=learner.published_batch)
    if value.casefold() == "none":
        return Q(~Exists(links.filter(note=OuterRef("note"))))
    if value == "*":
        return Q(pk__isnull=False)
    if value.startswith("re:"):
        matches = expression_test(scope, value[3:])
        ids = [pk for pk, name in learner.tags.values_list("pk", "name") if matches(name)]
    else:
        ids = list(learner.tags.filter(with_children(value)).values_list("pk", flat=True))
    chosen = among("tag", ids)
    if NoteTag.objects.filter(chosen)[COMMON:].exists():
        # The sum keeps SQLite from looking up every chosen tag for each note.
        of_note = links.filter(note=OuterRef("note")).alias(held=F("tag") + 0)
        return Q(Exists(of_note.filter(among("held", ids))))
    return Q(note__in=links.filter(chosen).values("note"))


@keyword("note", "note:Cloze", gettext_lazy("Of that note type"))
def of_note_type(scope: Scope, value: str) -> Q:
    name = Wildcard.read(value)
    named = [t for t in scope.note_types if name.is_all_of(name_key(t.name), scope.deadline)]
    return Q(note__note_type__in=named)


@keyword("card", "card:2", gettext_lazy("A note’s second card; a template’s name works too"))
def of_template(scope: Scope, value: str) -> Q:
    if re.fullmatch(r"[0-9]{1,4}", value):
        return Q(ordinal=max(int(value) - 1, 0))
    name = Wildcard.read(value)
    types_by_ordinal = defaultdict(list)
    for note_type in scope.note_types:
        for ordinal, template in enumerate(note_type.templates):
            if name.is_all_of(name_key(template["name"]), scope.deadline):
                types_by_ordinal[ordinal].append(note_type)
    conditions = [Q(note__note_type__in=types, ordinal=n) for n, types in types_by_ordinal.items()]
    return Q(NOTHING, *conditions, _connector=Q.OR)


@keyword("preset", "preset:Default", gettext_lazy("In a deck that had those options in Anki"))
def with_preset(scope: Scope, value: str) -> Q:
    name = Wildcard.read(value)
    decks = scope.learner.decks.values_list("pk", "options__preset__name")
    return among(
        "deck",
        [pk for pk, had in decks if name.is_all_of(name_key(had or "Default"), scope.deadline)],
    )


@keyword("cid", "cid:12,13", gettext_lazy("Cards by id, Cairn’s or Anki’s"))
def by_card_id(scope: Scope, value: str) -> Q:
    return among("pk", _ids(value)) | _imported_as("source_id", value)


@keyword("nid", "nid:12,13", gettext_lazy("Notes by id, Cairn’s or Anki’s"))
def by_note_id(scope: Scope, value: str) -> Q:
    return among("note", _ids(value)) | _imported_as("note__source_id", value)


def _imported_as(column: str, value: str) -> Q:
    """Anki's ids are times in milliseconds, so they are never mistaken for Cairn's."""
    ids = [number for number in _ids(value) if number > 10**11]
    return among(column, ids) & Q(**{f"{column}__isnull": False}) if ids else Q()


def _ids(value: str) -> list[int]:
    if not _IDS.fullmatch(value):
        raise SearchError(_("Ids are numbers, with commas between them."))
    return [int(number) for number in value.split(",")]
