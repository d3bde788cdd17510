import re

from django import template
from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from flashcards.models import LEVEL_SEPARATOR
from flashcards.study.overview import DeckWork

register = template.Library()

_SEAM = re.compile(r"(?<=[_,&])|(?<=[a-z])(?=[A-Z])")


@register.filter
def levels(name: str) -> str:
    return name.replace(LEVEL_SEPARATOR, " › ")


@register.filter
def wrappable(name: str) -> SafeString:
    """Shared decks have names like "C1_AtomicStructure"; a phone should break them at a seam."""
    return mark_safe("<wbr>".join(map(escape, _SEAM.split(name))))


@register.simple_tag
def work_summary(due: int, new: int) -> str:
    parts = [_("%d to review") % due if due else "", _("%d new") % new if new else ""]
    return " · ".join(filter(None, parts))


@register.simple_tag
def deck_summary(deck: DeckWork) -> str:
    summary = work_summary(deck.due, deck.new)
    if not summary:
        summary = _("%s not yet seen") % intcomma(deck.unseen) if deck.unseen else _("Nothing due")
    if deck.decks_inside and not deck.children_listed:
        summary += " · " + ngettext("%d deck", "%d decks", deck.decks_inside) % deck.decks_inside
    return summary
