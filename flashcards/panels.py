"""Places on these pages that other apps fill with htmx fragments.

An app calls `register` when Django starts. The fragment's URL takes the page's own argument,
`card_id` or `deck_id`; an empty body leaves no trace on the page.
"""

from typing import Literal

from django.urls import reverse

Page = Literal["card", "deck", "study"]

_url_names: dict[Page, dict[str, int]] = {}


def register(page: Page, url_name: str, *, order: int = 0) -> None:
    _url_names.setdefault(page, {})[url_name] = order


def urls(page: Page, **arguments: int) -> list[str]:
    """For the template `flashcards/panels.html`, as `panels`."""
    orders = _url_names.get(page, {})
    return [reverse(name, kwargs=arguments) for name in sorted(orders, key=orders.__getitem__)]
