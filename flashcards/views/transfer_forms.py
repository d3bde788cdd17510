from dataclasses import fields
from typing import Any

from django import forms
from django.core.files.base import ContentFile
from django.utils.translation import gettext_lazy as _

from flashcards.exchange.tables.layout import Role
from flashcards.models import Deck, Learner
from flashcards.transfer import exports
from flashcards.transfer.options import IfPresent, Options

ROLES = {
    Role.FRONT: _("Front"),
    Role.BACK: _("Back"),
    Role.EXTRA: _("Extra"),
    Role.TAGS: _("Tags"),
    Role.DECK: _("Deck"),
    Role.NOTE_TYPE: _("Note type"),
    Role.GUID: _("Guid"),
    Role.SKIP: _("Leave out"),
}


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("File"),
        help_text=_(
            "Anki (.apkg, .colpkg), CSV, text, Excel, Mnemosyne, a Cairn backup, or a calendar."
        ),
    )
    progress = forms.BooleanField(
        label=_("Keep the progress and history in it"), required=False, initial=True
    )


class PasteForm(forms.Form):
    text = forms.CharField(
        label=_("One card to a line"),
        help_text=_("From Quizlet’s export, a spreadsheet or your notes. You check it next."),
        strip=False,
        widget=forms.Textarea({"rows": 5, "placeholder": "el perro - dog\nla casa - house"}),
    )

    def as_file(self) -> ContentFile[bytes]:
        return ContentFile(
            self.cleaned_data["text"].encode("utf-8-sig"), name=str(_("Pasted cards"))
        )


class TableForm(forms.Form):
    deck = forms.CharField(
        label=_("Deck"), required=False, widget=forms.TextInput({"list": "deck-names"})
    )
    both_ways = forms.BooleanField(label=_("Also ask each card back to front"), required=False)
    title_row = forms.BooleanField(label=_("The first row names the columns"), required=False)
    separator = forms.CharField(
        label=_("Between columns"),
        help_text=_("Any text, or tab, comma, semicolon."),
        required=False,
        strip=False,
        max_length=40,
    )
    row_separator = forms.CharField(
        label=_("Between cards"),
        help_text=_("Leave empty for a new line. Write \\n\\n for an empty line."),
        required=False,
        strip=False,
        max_length=40,
    )
    note_type = forms.ChoiceField(label=_("Note type"), required=False)
    if_present = forms.ChoiceField(
        label=_("If the deck has a note with that front"),
        required=False,
        choices=[
            (IfPresent.UPDATE.value, _("Update it")),
            (IfPresent.KEEP.value, _("Leave it as it is")),
            (IfPresent.ADD.value, _("Add another note")),
        ],
    )
    tags = forms.CharField(label=_("Tags for every note"), required=False)
    html = forms.BooleanField(label=_("The text is HTML"), required=False)
    roles = forms.MultipleChoiceField(
        choices=[(r.value, n) for r, n in ROLES.items()], required=False
    )

    def __init__(self, learner: Learner, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        names = learner.note_types.order_by("name").values_list("name", flat=True)
        choices = [("", _("Whichever fits")), *((name, name) for name in names)]
        self.fields["note_type"].choices = choices  # type: ignore[attr-defined]

    def options(self) -> Options:
        names = {field.name for field in fields(Options)} & self.cleaned_data.keys()
        return Options(**{name: self.cleaned_data[name] for name in names})


class ExportForm(forms.Form):
    extension = forms.ChoiceField(
        label=_("Format"),
        initial=exports.PACKAGE,
        widget=forms.RadioSelect,
        choices=[
            (exports.PACKAGE, _("An Anki package, with pictures and sounds")),
            (exports.TABLE, _("A CSV table for a spreadsheet")),
        ],
    )
    deck = forms.ModelChoiceField(
        Deck.objects.none(), label=_("Deck"), required=False, empty_label=_("All decks")
    )
    progress = forms.BooleanField(
        label=_("Put my progress and history in the package"), required=False, initial=True
    )
    field_order = ["deck"]

    def __init__(self, learner: Learner, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["deck"].queryset = learner.decks.order_by("key")  # type: ignore[attr-defined]
