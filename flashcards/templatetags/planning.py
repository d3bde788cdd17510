from django import template

from flashcards.study.notices import notices
from flashcards.study.outlook import replan_pending

register = template.Library()
register.simple_tag(notices, name="plan_notices")
register.simple_tag(replan_pending)


@register.filter
def rate(per_day: float) -> str:
    """A card every few days must not read as none."""
    return f"{per_day:,.0f}" if per_day >= 1 else f"{per_day:.1g}"


@register.filter
def share(value: float) -> str:
    """To half a percent, and never a promise of 100."""
    return f"{min(round(value * 200) / 2, 99.5):g}%"
