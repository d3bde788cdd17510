"""The static files that studying needs, found by following the modules' own imports."""

import posixpath
import re
from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders
from django.templatetags.static import static

from flashcards.views import frames

_IMPORT = re.compile(r'^import .*"(\.[^"]+)";$', re.M)
_OTHER_FILES = [
    "django_htmx/htmx-2.min.js",
    "flashcards/base.css",
    "flashcards/components.css",
    "flashcards/icons.svg",
    "flashcards/logo.svg",
    "flashcards/palette.js",
    "flashcards/study/study.css",
    "flashcards/device/icon-192.png",
]


@cache
def study_modules() -> list[str]:
    """Named up front, they load in one round trip instead of one for each level of imports."""
    return _with_imports("flashcards/study/page.js")


def offline_assets() -> list[str]:
    modules = [*study_modules(), *_with_imports("flashcards/device/offline-page.js")]
    return sorted({*modules, *map(static, _OTHER_FILES), *frames.offline_urls()})


def _with_imports(first: str) -> list[str]:
    names = [first]
    for name in names:
        for relative in _IMPORT.findall(Path(str(finders.find(name))).read_text("utf-8")):
            imported = posixpath.normpath(posixpath.join(posixpath.dirname(name), relative))
            if imported not in names:
                names.append(imported)
    return [static(name) for name in names]
