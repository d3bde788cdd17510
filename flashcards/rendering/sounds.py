"""Replace `[sound:…]` and speech tags with play buttons, and list what they play."""

import html
import re
import unicodedata

from flashcards.rendering.records import Side, Sound, Speech
from flashcards.rendering.text import COMMENT, SOUND, plain_text, unescape

_PLAYABLE = re.compile(
    rf"{COMMENT}|{SOUND.pattern}|\[anki:tts ([^\[\]]*)\](.*?)(?:\[/anki:tts\]|\Z)", re.S
)
_SPEED = re.compile(r"[0-9]{0,2}\.?[0-9]{1,6}")


def extract_sounds(markup: str, side: str) -> Side:
    """`side` is "q" or "a"; a button names its sound as that letter and an index."""
    if "[sound:" not in markup and "[anki:tts" not in markup:
        return Side(markup)
    sounds: list[Sound | Speech] = []

    def button(found: re.Match[str]) -> str:
        if found[0].startswith("<!--"):
            return found[0]
        sound = _sound(found[1]) if found[1] else _speech(found[2], found[3])
        if isinstance(sound, Speech) and not sound.text:
            return ""
        sounds.append(sound)
        name = f' data-sound="{html.escape(sound.name)}"' if isinstance(sound, Sound) else ""
        return (
            '<button type="button" class="replay-button soundLink"'
            f' data-play="{side}:{len(sounds) - 1}"{name}></button>'
        )

    return Side(_PLAYABLE.sub(button, markup), tuple(sounds))


def _sound(name: str) -> Sound:
    return Sound(unicodedata.normalize("NFC", unescape(name)))


def _speech(settings: str, markup: str) -> Speech:
    options = dict(option.partition("=")[::2] for option in settings.split())
    speed = options.get("speed", "")
    return Speech(
        text=plain_text(markup, media=False).replace("[...]", "…"),
        language=options.get("lang", "").replace("_", "-"),
        voices=tuple(filter(None, options.get("voices", "").split(","))),
        speed=float(speed) if _SPEED.fullmatch(speed) else 1.0,
    )
