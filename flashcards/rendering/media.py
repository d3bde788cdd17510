"""Find the files, remote pictures and scripts that a piece of HTML or CSS refers to."""

import html
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from flashcards.rendering.latex import image_names
from flashcards.rendering.text import COMMENT, SOUND, TAG_REST, unescape

_ELEMENT = re.compile(rf"{COMMENT}|<([a-zA-Z][a-zA-Z0-9]*)({TAG_REST})", re.S)
_ATTRIBUTE = re.compile(r"""([^\s=>/"']+)(?:\s*=\s*(?:"([^"]*)"?|'([^']*)'?|([^\s>]*)))?""")
_WORTH_READING = re.compile(r"src|data\s*=|href|poster|[\s\"'/]on", re.I)
_CSS_REFERENCE = re.compile(
    r"""(?:url\(\s*|@import\s*(?=["']))(?:"([^"\n]*)"?|'([^'\n]*)'?|([^)\s]*))""", re.I
)
# By convention, files that only a template's script uses start with an underscore.
_SCRIPT_FILE = re.compile(r"""["'`](?:\./)?(_[^"'`\n/]{1,120}\.[a-zA-Z0-9]{2,5})["'`]""")
_REMOTE = re.compile(r"(?:https?:)?//", re.I)
_NOT_A_FILE = re.compile(r"(?:data|blob|about|javascript|file):|#|$", re.I)
_SOURCES = {
    "img": ("src",),
    "audio": ("src",),
    "video": ("src", "poster"),
    "source": ("src",),
    "track": ("src",),
    "object": ("data",),
    "script": ("src",),
    "link": ("href",),
}


@dataclass(slots=True)
class References:
    names: list[str] = field(default_factory=list)
    remote_images: bool = False
    scripts: bool = False

    def add(self, address: str, *, picture: bool) -> None:
        address = address.strip()
        if _REMOTE.match(address):
            self.remote_images |= picture
        elif not _NOT_A_FILE.match(address):
            self.names.append(unicodedata.normalize("NFC", address.removeprefix("./")))


def scan_html(markup: str) -> References:
    found = References()
    for element in _ELEMENT.finditer(markup):
        tag = (element[1] or "").lower()
        found.scripts |= tag == "script"
        if not tag or not _WORTH_READING.search(element[2]):
            continue
        for name, value, _ in _attributes(element[2]):
            found.scripts |= name.startswith("on") and bool(value)
            if name in _SOURCES.get(tag, ()):
                found.add(value, picture=tag == "img")
    if "url(" in markup or "@import" in markup:
        _scan_css(unescape(markup), found)
    if found.scripts:
        found.names += _SCRIPT_FILE.findall(markup)
    return found


@lru_cache(maxsize=256)
def scan_css(css: str) -> References:
    return _scan_css(css, References())


def media_names(markup: str) -> list[str]:
    """Every local file that a field, template or style sheet uses, LaTeX pictures included."""
    names = scan_html(markup).names if "<" in markup else _css_names(markup)
    if "[" in markup:
        names += [unicodedata.normalize("NFC", unescape(name)) for name in SOUND.findall(markup)]
        names += image_names(markup)
    return list(dict.fromkeys(names))


def names_in_helper(name: str, source: str) -> list[str]:
    """The files that a template's own style sheet or script goes on to use."""
    return _css_names(source) if name.endswith(".css") else _SCRIPT_FILE.findall(source)


def _css_names(css: str) -> list[str]:
    return _scan_css(css, References()).names if "url(" in css or "@import" in css else []


def rename_media(markup: str, renames: Mapping[str, str]) -> str:
    """Point a field at renamed files, leaving every other character alone."""

    def new_name(name: str) -> str | None:
        renamed = renames.get(unicodedata.normalize("NFC", name))
        return renamed and html.escape(renamed)

    def in_element(element: re.Match[str]) -> str:
        sources = _SOURCES.get((element[1] or "").lower(), ())
        for name, value, (start, end) in _attributes(element[2]) if sources else ():
            if name in sources and (renamed := new_name(value)):
                return f'<{element[1]}{element[2][:start]}{name}="{renamed}"{element[2][end:]}'
        return element[0]

    def in_sound(sound: re.Match[str]) -> str:
        return f"[sound:{new_name(unescape(sound[1])) or sound[1]}]"

    return SOUND.sub(in_sound, _ELEMENT.sub(in_element, markup))


def _attributes(source: str) -> Iterator[tuple[str, str, tuple[int, int]]]:
    for found in _ATTRIBUTE.finditer(source):
        yield found[1].lower(), unescape(found[2] or found[3] or found[4] or ""), found.span()


def _scan_css(css: str, found: References) -> References:
    for reference in _CSS_REFERENCE.finditer(css):
        address = reference[1] or reference[2] or reference[3] or ""
        is_picture = re.search(r"\.(?:png|jpe?g|gif|webp|avif|svg)\b", address, re.I)
        found.add(address, picture=bool(is_picture))
    return found
