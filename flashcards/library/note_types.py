from flashcards.models import Learner, NoteType

_FORWARD = {
    "name": "Forward",
    "front": "{{Front}}",
    "back": '{{FrontSide}}\n<hr id="answer">\n{{Back}}',
}
_BACKWARD = {
    "name": "Backward",
    "front": "{{Back}}",
    "back": '{{FrontSide}}\n<hr id="answer">\n{{Front}}',
}
_GAPS = {"name": "Cloze", "front": "{{cloze:Text}}", "back": "{{cloze:Text}}\n<p>{{Extra}}</p>"}
_STOCK = {
    "basic": ("Basic", NoteType.Kind.STANDARD, ["Front", "Back"], [_FORWARD]),
    "reversed": ("Both ways", NoteType.Kind.STANDARD, ["Front", "Back"], [_FORWARD, _BACKWARD]),
    "cloze": ("Cloze", NoteType.Kind.CLOZE, ["Text", "Extra"], [_GAPS]),
}


def stock_note_type(*, learner: Learner, stock: str) -> NoteType:
    name, kind, fields, templates = _STOCK[stock]
    return learner.note_types.filter(options__stock=stock).first() or NoteType.objects.create(
        owner=learner,
        name=name,
        kind=kind,
        fields=[{"name": field} for field in fields],
        templates=templates,
        options={"stock": stock},
    )
