"""Tell a style that someone chose from the one that every note type starts with."""

import re
from functools import lru_cache

# What a new Anki note type declares, by selector. Nobody picked these.
_UNCHOSEN = {
    ".card": {
        "font-family:arial",
        "font-size:20px",
        "color:black",
        "background-color:white",
    },
    ".cloze": {"color:blue"},
    ".nightmode.cloze": {"color:lightblue"},
}
_MASK_COLOURS = "#image-occlusion-canvas"
_RULE = re.compile(r"(?<![^{}])([^{}]*)\{([^{}]*)\}")
_PAINTS = re.compile(r"(?<![\w-])color\s*:|background|@import", re.I)


@lru_cache(maxsize=256)
def native_style(css: str) -> str | None:
    """The style without its unchosen fonts and colours, or None if it has colours of its own."""
    rest = _RULE.sub(_without_defaults, css).strip()
    return None if _PAINTS.search(rest) else rest


def _without_defaults(rule: re.Match[str]) -> str:
    selector = _squeezed(rule[1])
    if selector == _MASK_COLOURS:
        return ""
    if selector not in _UNCHOSEN:
        return rule[0]
    kept = [line for line in rule[2].split(";") if _squeezed(line) not in _UNCHOSEN[selector]]
    return f"{rule[1]}{{{';'.join(kept)}}}"


def _squeezed(text: str) -> str:
    return "".join(text.split()).lower()
