"""The words of a field, without its markup.

Every pattern here runs to the end of the text when its closer is missing, as a browser does.
It therefore cannot fail and start again, which keeps the time linear.
"""

import html
import re
import unicodedata

TAG_REST = r"""(?:[^>=]+|=\s*"[^"]*"?|=\s*'[^']*'?|=)*>?"""
TAG = rf"</?[a-zA-Z]{TAG_REST}"
COMMENT = r"<!--.*?(?:-->|\Z)"
SOUND = re.compile(r"\[sound:((?:[^\[\]]|\[[^\[\]]*\]){1,500})\]")

_UNSEEN = re.compile(rf"{COMMENT}|<(script|style)\b.*?(?:</\1\s*>|\Z)", re.S | re.I)
_TAG = re.compile(TAG)
_BLOCK = re.compile(
    rf"</?(?:br|div|p|li|[uod]l|d[dt]|t[rdh]|table|h[1-6r]|blockquote|pre)\b{TAG_REST}", re.I
)
_IMAGE = re.compile(rf"<img\b{TAG_REST}", re.I)
_SOURCE = re.compile(r"""\ssrc\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.I)
_EMPTY = re.compile(r"(?:[ \t\r\n\f\v]|</?(?:br|div) ?/?>)*", re.I)
# Python refuses to read a number of thousands of digits, which `html.unescape` would try.
_OVERLONG_ENTITY = re.compile(r"&#[0-9]{20,}")


def plain_text(field: str, *, media: bool = True) -> str:
    """One line for search, sorting and duplicates.

    With `media`, pictures and sounds leave their file names, so that fields holding nothing else
    still differ.
    """
    if "[sound:" in field:
        field = SOUND.sub(r" \1 " if media else " ", field)
    if "<" in field:
        field = _UNSEEN.sub("", field)
        if media:
            field = _IMAGE.sub(_image_name, field)
        field = _TAG.sub("", _BLOCK.sub(" ", field))
    return unicodedata.normalize("NFC", " ".join(unescape(field).split()))


def strip_tags(field: str, *, line_break: str = "") -> str:
    """Drop the markup but keep entities and spacing, so the result is still HTML."""
    if "<" not in field:
        return field
    return _TAG.sub("", _BLOCK.sub(line_break, _UNSEEN.sub("", field)))


def unescape(text: str) -> str:
    return html.unescape(_OVERLONG_ENTITY.sub("\ufffd", text)) if "&" in text else text


def is_empty(field: str) -> bool:
    """Editors leave stray line breaks behind; those alone are not content."""
    return _EMPTY.fullmatch(field) is not None


def _image_name(tag: re.Match[str]) -> str:
    source = _SOURCE.search(tag[0])
    name = (source[1] or source[2] or source[3] or "") if source else ""
    return " " if name.startswith("data:") else f" {name} "
