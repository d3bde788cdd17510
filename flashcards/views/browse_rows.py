"""The browser's rows. A template spends longer on thirty of them than the search takes."""

from functools import lru_cache
from html import escape

from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from flashcards.models import LEVEL_SEPARATOR, Flag
from flashcards.search.listing import Row
from flashcards.templatetags.cairn import icon, span

SHOWN_TAGS = 4
_ROW = """<li class="hit{dimmed}">
<label class="pick"><input type="checkbox" value="{id}" aria-labelledby="t{id}"></label>
<a class="hit-link" href="{card_url}"><span class="hit-title" id="t{id}" dir="auto">{title}</span>
<span class="hit-detail" dir="auto">{detail}</span>
<span class="hit-place"><span>{deck}</span>{variant} <span class="hit-tags">{tags}</span></span>
<span class="hit-state">{flag}<span class="state {tone}">{state}</span></span></a>
<a class="button quiet round" href="{edit_url}" aria-label="{edit}"
 aria-describedby="t{id}">{pen}</a>
</li>"""


def rows_html(rows: list[Row]) -> SafeString:
    card_url, edit_url = (
        reverse(name, args=[0]).replace("/0/", "/%d/") for name in ("card", "edit-note")
    )
    shared = {"edit": escape(_("Edit")), "pen": icon("edit")}
    language = get_language()
    return mark_safe(
        "".join(
            _ROW.format(
                id=row.id,
                card_url=card_url % row.id,
                edit_url=edit_url % row.note_id,
                title=escape(row.title or _("An empty note")),
                detail=escape(row.detail),
                deck=escape(row.deck.replace(LEVEL_SEPARATOR, " › ")),
                variant=escape(row.variant and f" · {row.variant}"),
                tags=escape(" ".join(map(_short_tag, row.tags[:SHOWN_TAGS]))),
                flag=_flag(row.flag),
                **_state(language, row.suspended, row.buried, row.due_days),
                **shared,
            )
            for row in rows
        )
    )


def _short_tag(name: str) -> str:
    return "#" + name.rpartition(LEVEL_SEPARATOR)[2]


@lru_cache(maxsize=2048)
def _state(language: str, suspended: bool, buried: bool, due_days: int | None) -> dict[str, str]:
    if suspended or buried:
        held, state = ("suspended", _("Suspended")) if suspended else ("buried", _("Buried"))
        return {"dimmed": f" aside {held}", "tone": "held", "state": escape(state)}
    if due_days is None:
        tone, state = "new", _("New")
    elif due_days <= 0:
        tone, state = "due", _("Due")
    else:
        tone, state = "later", _("In %s") % span(due_days)
    return {"dimmed": "", "tone": tone, "state": escape(state)}


def _flag(flag: int) -> str:
    if not flag:
        return ""
    label = _("%s flag") % Flag(flag).label
    mark = '<span data-flag="{}" role="img" aria-label="{}" title="{}">{}</span>'
    return format_html(mark, flag, label, label, icon("flag"))
