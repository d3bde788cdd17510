"""How other apps reach this one's pages: they name an htmx fragment, and a page loads it."""

from collections import defaultdict

from django.urls import reverse

_url_names: defaultdict[str, list[str]] = defaultdict(list)


def add_panel(place: str, url_name: str) -> None:
    """The URL takes the id of what the page is about, or nothing on "home"."""
    _url_names[place].append(url_name)


def panel_urls(place: str, *ids: int) -> list[str]:
    return [reverse(url_name, args=ids) for url_name in _url_names[place]]
