"""Learners, decks and jobs, which an admin can look at but not edit."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from flashcards import jobs
from flashcards.models import Deck, Job, Learner
from flashcards.study.strain import WINDOW_DAYS, strained_learners


def tuning_url(**subject: int | None) -> str:
    query = {name: pk for name, pk in subject.items() if pk is not None}
    return reverse("admin:flashcards_tuning", query=query)


def tuning_link(**subject: int | None) -> str:
    return format_html('<a href="{}">{}</a>', tuning_url(**subject), _("Tune"))


class ReadOnlyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Only along with the account that owns it."""
        page = request.resolver_match.url_name if request.resolver_match else None
        return page in ("auth_user_delete", "auth_user_changelist")


class LearnerAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "minutes_per_day", "recall_target", "planned_at", "limits"]
    fields = [
        "user",
        "minutes_per_day",
        "weekday_minutes",
        "recall_target",
        "max_interval_days",
        "time_zone",
        "planned_at",
        "limits",
    ]
    list_select_related = ["user"]
    ordering = ["user__username"]
    search_fields = ["user__username"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Learner]:
        learners: QuerySet[Learner] = super().get_queryset(request)
        return learners.annotate(plan_made_at=F("storedplan__made_at"))

    @admin.display(description=_("Last planned"), ordering="plan_made_at")
    def planned_at(self, learner: Any) -> Any:
        return learner.plan_made_at

    @admin.display(description=_("Limits"))
    def limits(self, learner: Learner) -> str:
        return tuning_link(learner=learner.pk)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.overloaded)
        return [path("overloaded/", view, name="flashcards_overloaded"), *super().get_urls()]

    def overloaded(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        context = self.admin_site.each_context(request) | {
            "title": _("Overloaded learners"),
            "strains": strained_learners(now=timezone.now()),
            "days": WINDOW_DAYS,
        }
        return TemplateResponse(request, "admin/flashcards/overloaded.html", context)


def visible_decks() -> QuerySet[Deck]:
    decks = Deck.objects.filter(deletion=None, batch__lte=F("owner__published_batch"))
    return decks.select_related("owner__user")


class DeckAdmin(ReadOnlyAdmin):
    list_display = ["name", "owner", "limits"]
    fields = ["name", "owner", "priority", "recall_target", "most_new_per_day", "limits"]
    ordering = ["owner__user__username", "key"]
    search_fields = ["name", "owner__user__username"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Deck]:
        return visible_decks().order_by(*self.ordering)

    def get_view_on_site_url(self, obj: Deck | None = None) -> None:
        """A deck's own page opens for its owner alone."""

    @admin.display(description=_("Limits"))
    def limits(self, deck: Deck) -> str:
        return tuning_link(deck=deck.pk)


class JobAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "owner", "state", "attempts", "created_at", "message"]
    list_filter = ["state", "kind"]
    list_select_related = ["owner__user"]
    # Arguments and results can hold a learner's own words.
    fields = ["kind", "owner", "state", "message", "attempts", "created_at", "finished_at"]
    search_fields = ["owner__user__username"]
    actions = ["retry"]

    def has_retry_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("flashcards.change_job")

    @admin.action(description=_("Retry the selected failed jobs"), permissions=["retry"])
    def retry(self, request: HttpRequest, chosen: QuerySet[Job]) -> None:
        for job in chosen.filter(state=Job.State.FAILED):
            self.log_change(request, job, str(_("Retried.")))
        count = jobs.retry(chosen, timezone.now())
        text = ngettext("%d job will run again.", "%d jobs will run again.", count)
        self.message_user(request, text % count)
