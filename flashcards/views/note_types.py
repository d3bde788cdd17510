"""Pages for note types: their fields, templates and style."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import Http404, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.html import escape
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_POST

from flashcards.errors import Refused
from flashcards.library import note_types
from flashcards.library.display import CardPayload, preview_payloads
from flashcards.library.note_types import FieldPlan
from flashcards.models import Card, Learner, NoteType
from flashcards.rendering import card_ordinals
from flashcards.views.http import LearnerRequest


class SourceField(forms.CharField):
    widget = forms.Textarea(
        {"class": "code", "rows": 6, "spellcheck": "false", "autocapitalize": "off", "dir": "ltr"}
    )

    def to_python(self, value: Any) -> str:
        """A browser sends every line end as CRLF."""
        return str(value or "").replace("\r\n", "\n")


class TemplateForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=200)
    front = SourceField(label=_("Front"))
    back = SourceField(label=_("Back"), required=False)
    css = SourceField(label=_("Style, shared by all cards of this type"), required=False)


@require_http_methods(["GET", "POST"])
def list_note_types(request: LearnerRequest) -> HttpResponse:
    learner = request.learner
    choices = note_types.note_type_choices(learner)
    if request.method == "POST":
        if (original := choices.get(request.POST.get("original", ""))) is None:
            raise Refused(_("That note type no longer exists."))
        name, now = request.POST.get("name", ""), timezone.now()
        made = note_types.copy_note_type(learner=learner, original=original, name=name, now=now)
        return redirect("note-type", made.pk)
    counts = dict(learner.notes.values_list("note_type").annotate(Count("pk")))
    rows = [(each, counts.get(each.pk, 0)) for each in choices.values() if each.pk]
    return render(request, "organise/note_types.html", {"rows": rows, "choices": choices})


@require_http_methods(["GET", "POST"])
def edit_note_type(request: LearnerRequest, note_type_id: int) -> HttpResponse:
    learner = request.learner
    note_type = get_object_or_404(learner.note_types, pk=note_type_id)
    if request.method == "GET":
        count = learner.notes.filter(note_type=note_type).count()
        return render(request, "organise/note_type.html", {"note_type": note_type, "count": count})
    # Fields are named by position, so a page from before another change would hit the wrong one.
    if request.POST.get("version") != str(note_type.modified_ms):
        raise Refused(_("This note type has changed meanwhile. Here it is as it stands."))
    plans, sort_field = _planned_fields(request.POST, note_type)
    change: dict[str, Any] = {"learner": learner, "note_type": note_type, "now": timezone.now()}
    with transaction.atomic():
        note_types.set_fields(plans=plans, sort_field=sort_field, **change)
        note_types.rename_note_type(name=request.POST.get("name", ""), **change)
    messages.success(request, _("Saved."))
    return redirect("note-type", note_type.pk)


def _planned_fields(data: QueryDict, note_type: NoteType) -> tuple[list[FieldPlan], int]:
    plans = [
        FieldPlan(
            name=data.get(f"name-{index}", name).strip(),
            origin=index,
            rtl=f"rtl-{index}" in data,
            sticky=f"sticky-{index}" in data,
        )
        for index, name in enumerate(note_type.field_names)
    ]
    for index in range(1, len(plans)):
        if data.get("up") == str(index):
            plans[index - 1 : index + 1] = plans[index], plans[index - 1]
    plans = [plan for plan in plans if data.get("remove") != str(plan.origin)]
    if added := data.get("added", "").strip():
        plans.append(FieldPlan(added))
    sorts = (index for index, plan in enumerate(plans) if data.get("sort") == str(plan.origin))
    return plans, next(sorts, 0)


@require_POST
def delete_note_type(request: LearnerRequest, note_type_id: int) -> HttpResponse:
    note_type = get_object_or_404(request.learner.note_types, pk=note_type_id)
    note_types.delete_note_type(learner=request.learner, note_type=note_type)
    return redirect("note-types")


@require_http_methods(["GET", "POST"])
def edit_template(request: LearnerRequest, note_type_id: int, ordinal: int) -> HttpResponse:
    learner = request.learner
    note_type = get_object_or_404(learner.note_types, pk=note_type_id)
    initial = _template(note_type, ordinal) | {"css": note_type.css}
    form = TemplateForm(request.POST or None, initial=initial)
    if form.is_valid():
        try:
            added = note_types.save_template(
                learner=learner,
                note_type=note_type,
                ordinal=ordinal,
                now=timezone.now(),
                **form.cleaned_data,
            )
        except Refused as refusal:
            form.add_error(None, str(refusal))
            note_type.refresh_from_db()
        else:
            made = ngettext("Saved, with %d new card.", "Saved, with %d new cards.", added) % added
            messages.success(request, made if added else _("Saved."))
            return redirect("note-type", note_type.pk)
    context = {
        "form": form,
        "note_type": note_type,
        "ordinal": ordinal,
        "removable": ordinal < len(note_type.templates) > 1,
        "payloads": _sample(learner, note_type, ordinal, form),
    }
    return render(request, "organise/template.html", context)


@require_POST
def preview_template(request: LearnerRequest, note_type_id: int, ordinal: int) -> HttpResponse:
    note_type = get_object_or_404(request.learner.note_types, pk=note_type_id)
    form = TemplateForm(request.POST)
    return JsonResponse({"cards": _sample(request.learner, note_type, ordinal, form)})


@require_POST
def remove_template(request: LearnerRequest, note_type_id: int, ordinal: int) -> HttpResponse:
    learner = request.learner
    note_type = get_object_or_404(learner.note_types, pk=note_type_id)
    if request.POST.get("version") != str(note_type.modified_ms):
        raise Refused(_("This note type has changed meanwhile. Here it is as it stands."))
    note_types.remove_template(
        learner=learner, note_type=note_type, ordinal=ordinal, now=timezone.now()
    )
    messages.success(request, _("The template is removed, and its cards are in the bin."))
    return redirect("note-type", note_type.pk)


def _template(note_type: NoteType, ordinal: int) -> dict[str, Any]:
    """The template at `ordinal`, or a start for a new one just past the last."""
    if ordinal < len(note_type.templates):
        return dict(note_type.templates[ordinal])
    if ordinal > len(note_type.templates) or note_type.kind != NoteType.Kind.STANDARD:
        raise Http404
    names = note_type.field_names
    return {
        "name": _("Card %d") % (ordinal + 1),
        "front": "{{" + names[ordinal % len(names)] + "}}",
        "back": '{{FrontSide}}\n<hr id="answer">\n{{' + names[0] + "}}",
    }


def _sample(
    learner: Learner, note_type: NoteType, ordinal: int, form: TemplateForm
) -> list[CardPayload]:
    """The form's template on one of the learner's notes, or else on the fields' own names."""
    written = {name: str(form[name].value() or "") for name in form.fields}
    templates = [*note_type.templates]
    templates[ordinal : ordinal + 1] = [_template(note_type, ordinal) | written]
    draft = NoteType(
        name=note_type.name,
        kind=note_type.kind,
        fields=note_type.fields,
        templates=templates,
        css=written["css"],
    )
    some = note_type.notes.filter(deletion=None, batch__lte=learner.published_batch)[:1]
    card = Card.objects.filter(note__in=list(some), deletion=None).first()
    fields = card.note.fields if card else [escape(name) for name in note_type.field_names]
    if note_type.kind != NoteType.Kind.STANDARD:
        fields = fields if card else ["{{c1::" + fields[0] + "}}", *fields[1:]]
        ordinal = card_ordinals(draft, fields)[0]
    return preview_payloads(
        learner=learner,
        note_type=draft,
        fields=fields,
        ordinals=[ordinal],
        tags=card.note.tag_names if card else [],
        deck=card.deck if card else None,
    )


_TEMPLATE = "note-types/<int:note_type_id>/templates/<int:ordinal>/"
urlpatterns = [
    path("note-types/", list_note_types, name="note-types"),
    path("note-types/<int:note_type_id>/", edit_note_type, name="note-type"),
    path("note-types/<int:note_type_id>/delete/", delete_note_type, name="delete-note-type"),
    path(_TEMPLATE, edit_template, name="edit-template"),
    path(f"{_TEMPLATE}preview/", preview_template, name="preview-template"),
    path(f"{_TEMPLATE}remove/", remove_template, name="remove-template"),
]
