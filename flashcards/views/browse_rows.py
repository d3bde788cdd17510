"""The browser's rows. A template spends longer on thirty of them than the search takes."""

from functools import cache

from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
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
    shared = {"edit": _("Edit"), "pen": icon("edit")}
    state_of, flag_of = cache(_state), cache(_flag)
    return format_html_join(
        "",
        _ROW,
        (
            {
                **shared,
                **state_of(row.suspended, row.buried, row.due_days),
                "id": row.id,
                "card_url": card_url % row.id,
                "edit_url": edit_url % row.note_id,
                "title": row.title or _("An empty note"),
                "detail": row.detail,
                "deck": row.deck.replace(LEVEL_SEPARATOR, " › "),
                "variant": row.variant and f" · {row.variant}",
                "tags": " ".join(
                    "#" + tag.rpartition(LEVEL_SEPARATOR)[2] for tag in row.tags[:SHOWN_TAGS]
                ),
                "flag": flag_of(row.flag),
            }
            for row in rows
        ),
    )


def _state(suspended: bool, buried: bool, due_days: int | None) -> dict[str, str]:
    if suspended or buried:
        held, state = ("suspended", _("Suspended")) if suspended else ("buried", _("Buried"))
        return {"dimmed": f" aside {held}", "tone": "held", "state": state}
    if due_days is None:
        tone, state = "new", _("New")
    elif due_days <= 0:
        tone, state = "due", _("Due")
    else:
        tone, state = "later", _("In %s") % span(due_days)
    return {"dimmed": "", "tone": tone, "state": state}


def _flag(flag: int) -> str:
    if not flag:
        return ""
    label = _("%s flag") % Flag(flag).label
    mark = '<span class="flag-{}" role="img" aria-label="{}" title="{}">{}</span>'
    return format_html(mark, flag, label, label, icon("flag"))
