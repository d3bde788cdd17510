from functools import cache

from django import template
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from flashcards.panels import panel_urls

register = template.Library()


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>',
        static("flashcards/icons.svg"),
        name,
    )


@register.simple_tag
@cache
def fixed_url(url_name: str) -> str:
    """For the addresses on every page, which would take a tenth of its time to work out afresh."""
    return reverse(url_name)


@register.simple_tag(takes_context=True)
def tab(context: template.RequestContext, url_name: str, icon_name: str, label: str) -> SafeString:
    """A link of the main navigation, marked as current on its page and those below it."""
    url = fixed_url(url_name)
    # A page outside the tabs names the one that it belongs under.
    here = context.get("tab_path") or context.request.path
    current = here.startswith("/decks/" if url == "/" else url) or here == url
    return format_html(
        '<a href="{}" aria-current="{}">{}<span>{}</span></a>',
        url,
        "page" if current else "false",
        icon(icon_name),
        label,
    )


@register.simple_tag
def link_row(url_name: str, icon_name: str, label: str) -> SafeString:
    return format_html(
        '<li><a class="row" href="{}">{}<span class="grow">{}</span>{}</a></li>',
        reverse(url_name),
        icon(icon_name),
        label,
        icon("next"),
    )


@register.inclusion_tag("flashcards/panels.html")
def panels(place: str, *ids: int) -> dict[str, list[str]]:
    return {"urls": panel_urls(place, *ids)}


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


@register.filter
def minutes(amount: float) -> str:
    """Any work at all shows as at least a minute."""
    hours, rest = divmod(max(1, round(amount)) if amount > 0 else 0, 60)
    if not hours:
        return _("%d min") % rest
    return _("%(hours)d h %(minutes)d min") % {"hours": hours, "minutes": rest}


@register.filter
def span(days: float) -> str:
    """A length of time in the one unit that suits it."""
    if days < 1 / 24:
        return minutes(days * 24 * 60)
    if days < 0.98:
        return ngettext("%d hour", "%d hours", round(days * 24)) % round(days * 24)
    if days < 60:
        return ngettext("%d day", "%d days", round(days)) % round(days)
    if days < 730:
        return _("%d months") % round(days / 30.44)
    return _("%.1f years") % (days / 365.25)
