from dataclasses import asdict

from django.contrib import messages
from django.core.files.storage import default_storage
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from flashcards.errors import Refused
from flashcards.exchange.tables.text import NAMED_SEPARATORS
from flashcards.models import Job, Parcel
from flashcards.transfer import exports, imports
from flashcards.transfer.options import Options
from flashcards.transfer.preview import Preview, preview_table
from flashcards.transfer.tables import policy_for
from flashcards.views.http import LearnerRequest
from flashcards.views.transfer_forms import ROLES, ExportForm, PasteForm, TableForm, UploadForm

RECENT_JOBS = 5
page_with_form = require_http_methods(["GET", "HEAD", "POST"])


@page_with_form
def import_page(request: LearnerRequest) -> HttpResponse:
    upload, paste = UploadForm(), PasteForm()
    if request.method == "POST":
        if "text" in request.POST:
            form: UploadForm | PasteForm = (paste := PasteForm(request.POST))
        else:
            form = upload = UploadForm(request.POST, request.FILES)
        try:
            if form.is_valid():
                response = _receive(request, form)
                return (
                    HttpResponseClientRedirect(response["Location"]) if request.htmx else response
                )
        except Refused as refusal:
            form.add_error(None, str(refusal))
    earlier = imports.file_transfers(request.learner).filter(kind=imports.IMPORT)
    recent = earlier.defer("result").order_by("-pk")
    context = {"upload": upload, "paste": paste, "recent": recent[:RECENT_JOBS]}
    return render(request, "flashcards/transfer/import.html", context)


def _receive(request: LearnerRequest, form: UploadForm | PasteForm) -> HttpResponse:
    file = form.as_file() if isinstance(form, PasteForm) else form.cleaned_data["file"]
    parcel, is_table = imports.receive(learner=request.learner, file=file)
    if is_table:
        return redirect("import-table", parcel.pk)
    options = Options(progress=form.cleaned_data.get("progress", True))
    return redirect("transfer", imports.start_import(parcel=parcel, options=options).pk)


@page_with_form
def table_page(request: LearnerRequest, parcel_id: int) -> HttpResponse:
    parcel = get_object_or_404(request.learner.parcels, pk=parcel_id)
    form = TableForm(request.learner, request.POST if request.method == "POST" else None)
    options = form.options() if form.is_valid() else Options()
    preview = preview_table(parcel, options)
    if form.is_valid() and "start" in request.POST and not preview.problem:
        return redirect("transfer", imports.start_import(parcel=parcel, options=options).pk)
    if not form.errors:
        form = TableForm(request.learner, initial=_as_understood(parcel, options, preview))
    context = {
        "parcel": parcel,
        "form": form,
        "preview": preview,
        "roles": ROLES,
        "deck_names": request.learner.decks.order_by("key").values_list("name", flat=True),
    }
    return render(request, "flashcards/transfer/table.html", context)


def _as_understood(parcel: Parcel, options: Options, preview: Preview) -> dict[str, object]:
    """The options, with what was worked out from the file filled in."""
    sheet = preview.sheets[0]
    names = {separator: name for name, separator in NAMED_SEPARATORS.items()}
    pasted = "." not in parcel.name
    return asdict(options) | {
        "deck": options.deck or sheet.base_deck,
        "separator": names.get(sheet.table.separator, sheet.table.separator),
        "title_row": sheet.layout.title_row,
        "html": sheet.layout.html,
        # A few pasted lines are new cards, not a newer version of the deck.
        "if_present": options.if_present or ("add" if pasted else policy_for(sheet, options)),
    }


@require_safe
def job_page(request: LearnerRequest, job_id: int) -> HttpResponse:
    kinds = (imports.IMPORT, exports.EXPORT)
    job = get_object_or_404(imports.file_transfers(request.learner), pk=job_id, kind__in=kinds)
    if request.htmx and job.finished:
        return HttpResponseClientRefresh()
    result = job.result or {}
    context = {
        "job": job,
        "deck": request.learner.decks.filter(pk=result.get("deck_id") or 0).first(),
    }
    return render(
        request, "flashcards/transfer/job.html" + ("#progress" if request.htmx else ""), context
    )


@require_POST
def accept_minutes(request: LearnerRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(request.learner.jobs, pk=job_id, state=Job.State.DONE)
    imports.accept_proposed_minutes(job)
    messages.success(request, _("Your minutes are set."))
    return redirect("transfer", job.pk)


@page_with_form
def export_page(request: LearnerRequest) -> HttpResponse:
    learner = request.learner
    data = request.POST if request.method == "POST" else None
    form = ExportForm(learner, data, initial={"deck": request.GET.get("deck")})
    if "backup" in request.POST:
        job = exports.start_export(learner=learner, extension=exports.BACKUP)
    elif form.is_valid():
        job = exports.start_export(learner=learner, **form.cleaned_data)
    else:
        return render(request, "flashcards/transfer/export.html", {"form": form})
    return redirect("transfer", job.pk)


@require_safe
def download(request: LearnerRequest, parcel_id: int) -> FileResponse:
    return as_download(get_object_or_404(request.learner.parcels, pk=parcel_id))


def as_download(parcel: Parcel) -> FileResponse:
    file = default_storage.open(parcel.storage_path)
    kind = "application/octet-stream"
    return FileResponse(file, as_attachment=True, filename=parcel.name, content_type=kind)


urlpatterns = [
    path("import/", import_page, name="import"),
    path("import/table/<int:parcel_id>/", table_page, name="import-table"),
    path("transfers/<int:job_id>/", job_page, name="transfer"),
    path("transfers/<int:job_id>/minutes/", accept_minutes, name="accept-minutes"),
    path("export/", export_page, name="export"),
    path("export/<int:parcel_id>/", download, name="download"),
]
