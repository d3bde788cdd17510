"""The page on which an admin sees what a limit does before saving it."""

from copy import copy
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.admin.options import get_content_type_for_model
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from flashcards.admin import plots
from flashcards.admin.records import visible_decks
from flashcards.models import ArrivalLimit, Learner
from flashcards.study import outlook
from flashcards.study.counts import weak_counts
from flashcards.study.limits import Caps, caps_at, rows_with, save_limit, site_limit, subject_of
from flashcards.study.strain import planned
from flashcards.study.workload import Scope, Workload, workload

CHANGES_SHOWN = 10


class LimitForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = ArrivalLimit
        fields = ["new_per_day", "being_learned"]


class SubjectForm(forms.Form):
    learner = forms.IntegerField(required=False)
    deck = forms.IntegerField(required=False)


@dataclass(frozen=True)
class Effect:
    """What one setting of the limit means."""

    caps: Caps
    work: Workload
    progress: outlook.Progress
    # For the site's limit: the learners whose planned arrivals reach it.
    learners_held: int | None

    @property
    def being_learned(self) -> int:
        weak = weak_counts(self.work.learner)
        return sum(weak.get(pk, 0) for pk in self.work.waiting)

    @property
    def minutes(self) -> float:
        return float(self.work.plan.forecast_minutes[:28].mean())


def describe_change(form: forms.BaseForm) -> str:
    def written(value: int | None) -> str:
        return _("inherited") if value is None else str(value)

    changes = [
        f"{capfirst(form[name].label)}: {written(form.initial.get(name))} → "
        f"{written(form.cleaned_data[name])}."
        for name in LimitForm.Meta.fields
        if name in form.changed_data
    ]
    return " ".join(changes) or _("No change.")


def tuning_page(limits: admin.ModelAdmin[ArrivalLimit], request: HttpRequest) -> HttpResponse:
    if not (
        limits.has_view_permission(request) and request.user.has_perm("flashcards.view_learner")
    ):
        raise PermissionDenied
    saved, now = _limit_asked_for(request), timezone.now()
    may_save = (limits.has_change_permission if saved.pk else limits.has_add_permission)(request)
    form = LimitForm(request.POST or None, instance=copy(saved))
    if form.is_valid() and "save" in request.POST:
        if not may_save:
            raise PermissionDenied
        if form.has_changed():
            with transaction.atomic():
                save_limit(limit=form.instance, now=now)
                log = limits.log_change if saved.pk else limits.log_addition
                log(request, form.instance, describe_change(form))
            limits.message_user(request, _("Saved. It holds from the next card."))
        return redirect(request.get_full_path())
    proposed = form.instance if form.is_valid() and form.has_changed() else None
    context = limits.admin_site.each_context(request) | {
        "title": _("Tuning: %s") % saved,
        "form": form,
        "may_save": may_save,
        "is_site": subject_of(saved) is None,
        "changes": _changes(saved),
        **_evidence(saved, proposed, now),
    }
    return TemplateResponse(request, "admin/flashcards/tuning.html", context)


def _limit_asked_for(request: HttpRequest) -> ArrivalLimit:
    """Unsaved, for a learner or deck that has none of its own yet."""
    form = SubjectForm(request.GET)
    if not form.is_valid():
        raise Http404
    subject: dict[str, Any]
    if (pk := form.cleaned_data["deck"]) is not None:
        subject = {"deck": get_object_or_404(visible_decks(), pk=pk)}
    elif (pk := form.cleaned_data["learner"]) is not None:
        subject = {"learner": get_object_or_404(Learner, user__id=pk)}
    else:
        return site_limit()
    return ArrivalLimit.objects.filter(**subject).first() or ArrivalLimit(**subject)


def _changes(limit: ArrivalLimit) -> QuerySet[LogEntry]:
    kind = get_content_type_for_model(ArrivalLimit)
    entries = LogEntry.objects.filter(content_type=kind, object_id=str(limit.pk))
    return entries.select_related("user").order_by("-pk")[:CHANGES_SHOWN]


def _evidence(saved: ArrivalLimit, proposed: ArrivalLimit | None, now: datetime) -> dict[str, Any]:
    learner = subject_of(saved) or _typical_learner()
    if learner is None:
        return {}
    work = workload(learner=learner, now=now, scope=Scope(deck_id=saved.deck_id))
    if work.plan.sprint is None:
        return {"problem": work.problem}
    effects = [_effect(limit, work) for limit in (saved, proposed) if limit]
    plan, caps = effects[-1].work.plan, [effect.caps for effect in effects]
    return {
        "learner": learner,
        "problem": work.problem,
        "effects": effects,
        "network_chart": plots.network_chart(plan, caps),
        "daily_charts": plots.daily_charts(plan, caps),
        "boxes": [box for box in plan.boxes(work.opened) if box.cards],
        "sprint_boxes": plots.sprint_boxes(work.plan.sprint),
    }


def _effect(limit: ArrivalLimit, work: Workload) -> Effect:
    rows = rows_with(limit, work.learner)
    caps = caps_at(limit, rows, list(work.tree.lineage(limit.deck_id)))
    after = outlook.projected(work, limits=rows)
    held = None
    if subject_of(limit) is None:
        inheriting = planned().filter(owner__arrivallimit__new_per_day=None)
        rates = inheriting.values_list("plan__new_per_day", flat=True)
        held = sum(rate > 0 and round(rate) >= caps.new_per_day for rate in rates)
    return Effect(caps, after, outlook.progress(after, after.waiting), held)


def _typical_learner() -> Learner | None:
    """The one with the median threshold, if possible among those taking new cards."""
    rows = list(planned().values_list("plan__threshold", "owner", "plan__new_per_day"))
    ranked = sorted([row for row in rows if row[2]] or rows)
    return Learner.objects.get(pk=ranked[len(ranked) // 2][1]) if ranked else None
