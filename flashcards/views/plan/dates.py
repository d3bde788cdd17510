"""The forms for exams and days off."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from flashcards.errors import Refused
from flashcards.models.library import name_key
from flashcards.study import dates
from flashcards.views.http import LearnerRequest
from flashcards.views.plan.forms import AskedForm, DaysOffForm, ExamForm, cleaned

TAGS_OFFERED = 20


@require_http_methods(["GET", "POST"])
def exam(request: LearnerRequest, exam_id: int | None = None) -> HttpResponse:
    learner, initial = request.learner, cleaned(AskedForm(request.GET))
    if exam_id is not None:
        saved = get_object_or_404(learner.exams, pk=exam_id)
        initial = {"day": saved.date, "deck": saved.deck, "tag": saved.tag, "title": saved.title}
    form = ExamForm(request.POST or None, learner=learner, initial=initial)
    if form.is_valid():
        try:
            dates.save_exam(
                learner=learner, now=timezone.now(), exam_id=exam_id, **form.cleaned_data
            )
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            return redirect(reverse("plan") + "#exams")
    return render(request, "plan/exam.html", {"form": form, "exam_id": exam_id})


@require_safe
def exam_tags(request: LearnerRequest) -> HttpResponse:
    typed = name_key(cleaned(AskedForm(request.GET))["tag"])
    tags = request.learner.tags.filter(key__contains=typed).order_by("key")[:TAGS_OFFERED]
    return render(request, "plan/exam.html#tags", {"tags": tags})


@require_POST
def delete_exam(request: LearnerRequest, exam_id: int) -> HttpResponse:
    get_object_or_404(request.learner.exams, pk=exam_id)
    dates.remove_exam(learner=request.learner, exam_id=exam_id)
    messages.success(request, _("Exam removed. Its cards go back to their usual pace."))
    return redirect("plan")


@require_http_methods(["GET", "POST"])
def days_off(request: LearnerRequest, days_off_id: int | None = None) -> HttpResponse:
    learner, initial = request.learner, {}
    if days_off_id is not None:
        saved = get_object_or_404(learner.days_off, pk=days_off_id)
        initial = {"first": saved.first, "last": saved.last, "title": saved.title}
    form = DaysOffForm(request.POST or None, initial=initial)
    if form.is_valid():
        try:
            dates.save_days_off(
                learner=learner, now=timezone.now(), days_off_id=days_off_id, **form.cleaned_data
            )
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            return redirect(reverse("plan") + "#days-off")
    return render(request, "plan/days_off.html", {"form": form, "days_off_id": days_off_id})


@require_POST
def delete_days_off(request: LearnerRequest, days_off_id: int) -> HttpResponse:
    get_object_or_404(request.learner.days_off, pk=days_off_id)
    dates.remove_days_off(learner=request.learner, days_off_id=days_off_id)
    messages.success(request, _("Days off removed."))
    return redirect("plan")
