"""The note types that Cairn comes with."""

from django.utils.translation import gettext as _

from flashcards.models import Learner, NoteType

STOCK_NAMES = ["basic", "reversed", "typed", "cloze", "occlusion"]

_DIVIDER = '\n<hr id="answer">\n'
_CENTRED = ".card { text-align: center; }\n"
_EXTRA = "\n{{#Extra}}<p>{{Extra}}</p>{{/Extra}}"
# Cairn draws the masks itself. The ids and the call let Anki draw them after an export.
_MASKED = (
    "{{#Title}}<p>{{Title}}</p>{{/Title}}\n"
    "<div hidden>{{cloze:Masks}}</div>\n"
    '<div id="image-occlusion-container">{{Picture}}<canvas id="image-occlusion-canvas"></canvas>'
    "</div>\n<script>anki.imageOcclusion.setup()</script>"
)


def unsaved_stock_type(learner: Learner, stock: str) -> NoteType:
    forward = (_("Forward"), "{{Front}}", "{{FrontSide}}" + _DIVIDER + "{{Back}}")
    backward = (_("Backward"), "{{Back}}", "{{FrontSide}}" + _DIVIDER + "{{Front}}")
    typed = (_("Typed"), "{{Front}}\n{{type:Back}}", "{{Front}}" + _DIVIDER + "{{type:Back}}")
    gaps = (_("Cloze"), "{{cloze:Text}}", "{{cloze:Text}}" + _EXTRA)
    masks = (_("Masks"), _MASKED, _MASKED + _EXTRA)
    standard, sides = NoteType.Kind.STANDARD, ["Front", "Back"]
    name, kind, fields, templates = {
        "basic": (_("Basic"), standard, sides, [forward]),
        "reversed": (_("Both ways"), standard, sides, [forward, backward]),
        "typed": (_("Type the answer"), standard, sides, [typed]),
        "cloze": (_("Cloze"), NoteType.Kind.CLOZE, ["Text", "Extra"], [gaps]),
        "occlusion": (
            _("Picture with masks"),
            NoteType.Kind.OCCLUSION,
            ["Masks", "Picture", "Title", "Extra"],
            [masks],
        ),
    }[stock]
    return NoteType(
        owner=learner,
        name=name,
        kind=kind,
        fields=[{"name": field} for field in fields],
        templates=[dict(zip(("name", "front", "back"), each, strict=True)) for each in templates],
        css=_CENTRED + (".cloze { font-weight: 650; }\n" if stock == "cloze" else ""),
        sort_field=fields.index("Picture") if stock == "occlusion" else 0,
        options={"stock": stock},
    )
