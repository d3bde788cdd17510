"""Note types and decks: from Anki's JSON to records, and back.

What Cairn has no use for is kept under an "anki" key, so that an export returns it.
"""

from typing import Any

from flashcards.exchange.anki.catalog import Catalog, as_integer
from flashcards.exchange.cleaning import clean_text, deck_name
from flashcards.exchange.records import DeckRecord, Json, NoteTypeRecord

CLOZE_TYPE = 1
OCCLUSION_STOCK_KIND = 6
OCCLUSION_CALL = "anki.imageOcclusion.setup"
DEFAULT_PRESET_ID = 1
NOTE_TYPE_EXTRAS = ("latexPre", "latexPost", "latexsvg", "originalStockKind", "originalId")
FIELD_EXTRAS = ("font", "size", "plainText", "collapsed", "excludeFromSearch", "id", "tag")
TEMPLATE_EXTRAS = ("bqfmt", "bafmt", "id")
DECK_EXTRAS = ("md", "reviewLimit", "newLimit")

# Anki refuses a preset that lacks any of these.
PLAIN_PRESET: Json = {
    "name": "Default",
    "maxTaken": 60,
    "autoplay": True,
    "timer": 0,
    "replayq": True,
    "new": {"delays": [1, 10], "ints": [1, 4, 0], "initialFactor": 2500, "order": 1, "perDay": 20},
    "rev": {"perDay": 200, "ease4": 1.3, "ivlFct": 1, "maxIvl": 36500, "hardFactor": 1.2},
    "lapse": {"delays": [10], "mult": 0, "minInt": 1, "leechFails": 8, "leechAction": 1},
}


def read_decks(catalog: Catalog) -> dict[int, DeckRecord]:
    """Filtered decks are left out: their cards go back to their home decks."""
    decks = {}
    for key, deck in catalog.decks.items():
        if as_integer(deck.get("dyn")):
            continue
        options = {"anki": _kept(deck, DECK_EXTRAS)}
        preset = catalog.presets.get(as_integer(deck.get("conf")), {})
        if preset:
            options["preset"] = preset
        pass_rate = _share(deck.get("desiredRetention")) or _share(preset.get("desiredRetention"))
        name = deck_name(_text(deck, "name"))
        decks[key] = DeckRecord(key, name, _text(deck, "desc"), pass_rate, options)
    return decks


def read_note_types(catalog: Catalog, decks: dict[int, DeckRecord]) -> dict[int, NoteTypeRecord]:
    """Those without a field or a template are left out, like missing ones."""
    note_types = {}
    for key, model in catalog.note_types.items():
        fields = [_read_field(field) for field in _in_order(model.get("flds"))]
        templates = [_read_template(template, decks) for template in _in_order(model.get("tmpls"))]
        if fields and templates:
            note_types[key] = NoteTypeRecord(
                id=key,
                name=_text(model, "name").strip() or f"Note type {key}",
                kind=_kind(model, templates),
                fields=fields,
                templates=templates,
                css=_text(model, "css"),
                sort_field=min(max(as_integer(model.get("sortf")), 0), len(fields) - 1),
                options={"anki": _kept(model, NOTE_TYPE_EXTRAS)},
                modified_ms=as_integer(model.get("mod")) % 2**32 * 1000,
            )
    return note_types


def write_note_type(note_type: NoteTypeRecord, deck_ids: dict[str, int]) -> Json:
    fields = [
        {"font": "Arial", "size": 20, **field.get("anki", {}), "ord": ordinal}
        | {"name": field["name"], "description": field.get("description", "")}
        | {"rtl": bool(field.get("rtl")), "sticky": bool(field.get("sticky"))}
        for ordinal, field in enumerate(note_type.fields)
    ]
    templates = [
        {**template.get("anki", {}), "ord": ordinal, "name": template["name"]}
        | {"qfmt": template["front"], "afmt": template["back"]}
        | {"did": deck_ids.get(template.get("deck") or "")}
        for ordinal, template in enumerate(note_type.templates)
    ]
    stock = {"originalStockKind": OCCLUSION_STOCK_KIND} if note_type.kind == "occlusion" else {}
    return {
        **note_type.options.get("anki", {}),
        **stock,
        "id": note_type.id,
        "name": note_type.name,
        "type": int(note_type.kind != "standard"),
        "mod": note_type.modified_ms // 1000,
        "usn": -1,
        "sortf": note_type.sort_field,
        "did": None,
        "flds": fields,
        "tmpls": templates,
        "css": note_type.css,
    }


def write_decks(decks: list[DeckRecord]) -> tuple[Json, Json]:
    """The decks and their presets, each by id."""
    written: Json = {}
    presets = {str(DEFAULT_PRESET_ID): _write_preset({}, DEFAULT_PRESET_ID)}
    preset_ids: dict[str, int] = {}
    for deck in decks:
        preset_id = DEFAULT_PRESET_ID
        if preset := deck.options.get("preset"):
            # Anki keeps its own default preset on import, so this one needs another id.
            preset_id = preset_ids.setdefault(repr(preset), deck.id + 1)
            presets[str(preset_id)] = _write_preset(preset, preset_id)
        written[str(deck.id)] = {
            **deck.options.get("anki", {}),
            **{key: [0, 0] for key in ("newToday", "revToday", "lrnToday", "timeToday")},
            **{"id": deck.id, "name": deck.name, "desc": deck.description, "conf": preset_id},
            **{"mod": 0, "usn": -1, "dyn": 0, "collapsed": False},
        }
    return written, presets


def _write_preset(preset: Json, preset_id: int) -> Json:
    return {**PLAIN_PRESET, **preset, "id": preset_id, "mod": 0, "usn": -1, "dyn": False}


def _read_field(field: Json) -> Json:
    return {
        "name": _text(field, "name"),
        "rtl": bool(as_integer(field.get("rtl"))),
        "sticky": bool(as_integer(field.get("sticky"))),
        "description": _text(field, "description"),
        "anki": _kept(field, (*FIELD_EXTRAS, "preventDeletion")),
    }


def _read_template(template: Json, decks: dict[int, DeckRecord]) -> Json:
    deck = decks.get(as_integer(template.get("did")))
    return {
        "name": _text(template, "name"),
        "front": _text(template, "qfmt"),
        "back": _text(template, "afmt"),
        "deck": deck.name if deck else None,
        "anki": _kept(template, TEMPLATE_EXTRAS),
    }


def _kind(model: Json, templates: list[Json]) -> str:
    if as_integer(model.get("type")) != CLOZE_TYPE:
        return "standard"
    stock = as_integer(model.get("originalStockKind")) == OCCLUSION_STOCK_KIND
    return "occlusion" if stock or OCCLUSION_CALL in templates[0]["front"] else "cloze"


def _in_order(parts: Any) -> list[Json]:
    found = [part for part in parts if isinstance(part, dict)] if isinstance(parts, list) else []
    return sorted(found, key=lambda part: as_integer(part.get("ord")))


def _text(source: Json, key: str) -> str:
    return "" if source.get(key) is None else clean_text(str(source[key]))


def _kept(source: Json, keys: tuple[str, ...]) -> Json:
    return {key: source[key] for key in keys if source.get(key) is not None}


def _share(value: Any) -> float | None:
    """Presets hold a fraction; a deck's own setting in JSON is a percentage."""
    if not isinstance(value, int | float) or not 0 < value < 100:
        return None
    return round(value / 100 if value > 1 else value, 3)
