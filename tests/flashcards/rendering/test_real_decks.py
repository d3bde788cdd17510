"""Cards from published decks read as they do in Anki."""

import json
import re
from html.parser import HTMLParser

import pytest
from anki.collection import Collection, ImportAnkiPackageOptions, ImportAnkiPackageRequest

from flashcards.rendering import Layout, Sound, filled_ordinals, render_card

PACKAGES = [
    "system-design.apkg",
    "prettify.apkg",
    "latex-history.apkg",
    "stock-types.apkg",
    "gcse-chemistry.apkg",
    "math.apkg",
    "media-history.apkg",
    "collection.colpkg",
    "made-sampler.apkg",
]
VOID = {"br", "hr", "img", "input", "link", "meta", "source", "wbr", "col"}
BLOCK = re.compile(r"br|hr|div|p|li|[uod]l|d[dt]|t[rdh]|table|h[1-6]|blockquote|pre|figure|center")


class Reader(HTMLParser):
    """The visible text and pictures of a side, with maths as its source."""

    def __init__(self, markup):
        super().__init__()
        self.pieces, self.images, self.hiding = [], [], []
        self.feed(markup)
        self.close()
        self.text = " ".join("".join(self.pieces).split())

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if self.hiding:
            self.hiding += [tag] * (tag == self.hiding[0])
            return
        self.pieces.append(attrs.get("data-source", " " if BLOCK.fullmatch(tag) else ""))
        self.images += [attrs["src"]] if tag == "img" else []
        unseen = "display:none" in (attrs.get("style") or "").replace(" ", "")
        if tag not in VOID and (unseen or tag in ("script", "style", "math", "rp")):
            self.hiding = [tag]

    def handle_endtag(self, tag):
        if self.hiding[-1:] == [tag]:
            self.hiding.pop()
        elif BLOCK.fullmatch(tag) and not self.hiding:
            self.pieces.append(" ")

    def handle_data(self, data):
        self.pieces += [] if self.hiding else [data]


def layout_of(model):
    templates = [{"name": t["name"], "front": t["qfmt"], "back": t["afmt"]} for t in model["tmpls"]]
    kind = "cloze" if model["type"] else "standard"
    return Layout(model["name"], kind, model["flds"], templates, model["css"])


@pytest.fixture(scope="module", params=PACKAGES)
def package(request, shared, tmp_path_factory):
    folder = shared / "data" / "decks"
    collection = Collection(str(tmp_path_factory.mktemp("anki") / "collection.anki2"))
    collection.import_anki_package(
        ImportAnkiPackageRequest(
            package_path=str(folder / request.param),
            options=ImportAnkiPackageOptions(with_scheduling=True),
        )
    )
    cards = {}
    for card in map(collection.get_card, collection.find_cards("")):
        note = card.note()
        deck = collection.decks.name(card.odid or card.did)
        layout = layout_of(note.note_type())
        rendered = render_card(layout, note.fields, card.ord, tags=note.tags, deck=deck)
        cards[note.guid, card.ord] = rendered, card, layout
    yield cards, json.loads((folder / "expected.json").read_text())[request.param]["samples"]
    collection.close()


def test_every_sample_reads_the_same(package):
    cards, samples = package
    for sample in samples:
        rendered = cards[sample["guid"], sample["ord"]][0]
        assert bool(rendered.error) == sample.get("anki_error", False)
        assert bool(rendered.typed) == ("question_typed" in sample)
        for name in () if rendered.error else ("question", "answer"):
            side = getattr(rendered, name)
            read = Reader(side.html)
            assert read.text == " ".join(sample[name].replace("Toggle Masks", "").split())
            assert read.images == sample.get(f"{name}_images", [])
            files = [sound.name for sound in side.sounds if isinstance(sound, Sound)]
            assert files == sample.get(f"{name}_sounds", [])


def test_every_note_yields_the_cards_that_it_came_with(package):
    for rendered, card, layout in package[0].values():
        ordinals = filled_ordinals(layout, card.note().fields, card.note().tags)
        assert (card.ord in ordinals) == (not rendered.error)


def test_every_formula_is_drawn(package):
    for rendered, _, _ in package[0].values():
        outside_maths = re.sub(r'data-source="[^"]*"', "", rendered.answer.html)
        assert rendered.has_scripts or not re.search(r"\\[(\[]", outside_maths)
