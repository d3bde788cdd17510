from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.views.autocomplete import AutocompleteJsonView
from django.contrib.admin.widgets import AutocompleteSelect
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from flashcards.admin.records import tuning_link, visible_decks
from flashcards.admin.tuning import describe_change, tuning_page
from flashcards.models import ArrivalLimit, Deck
from flashcards.study.limits import remove_limit, save_limit, site_limit, subject_of


def _with_owner(deck: Deck) -> str:
    """Many learners have a deck of the same name."""
    return f"{deck.owner}: {deck}"


class DeckSuggestions(AutocompleteJsonView):
    def serialize_result(self, obj: Any, to_field_name: str) -> dict[str, Any]:
        return {"id": str(obj.pk), "text": _with_owner(obj)}


class DeckSelect(AutocompleteSelect):
    def get_url(self) -> str:
        return reverse("admin:flashcards_deck_suggestions")


class DeckField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, obj: Deck) -> str:
        return _with_owner(obj)


class ArrivalLimitAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["applies_to", "new_per_day", "being_learned", "tuning"]
    list_select_related = ["learner__user", "deck__owner__user"]
    fields = ["learner", "deck", "new_per_day", "being_learned"]
    autocomplete_fields = ["learner"]
    search_fields = ["learner__user__username", "deck__owner__user__username", "deck__name"]
    empty_value_display = _("inherited")

    @admin.display(description=_("Applies to"))
    def applies_to(self, limit: ArrivalLimit) -> str:
        return str(limit)

    @admin.display(description=_("Plots and preview"))
    def tuning(self, limit: ArrivalLimit) -> str:
        return tuning_link(learner=limit.learner_id, deck=limit.deck_id)

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        suggestions = DeckSuggestions.as_view(admin_site=self.admin_site)
        return [
            path("tune/", guarded(self.tune), name="flashcards_tuning"),
            path("decks/", guarded(suggestions), name="flashcards_deck_suggestions"),
            *super().get_urls(),
        ]

    def tune(self, request: HttpRequest) -> HttpResponse:
        return tuning_page(self, request)

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        return [F("deck").asc(nulls_first=True), F("learner").asc(nulls_first=True)]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ArrivalLimit]:
        site_limit()
        return super().get_queryset(request)

    def get_form(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        # With the site's row in place, the form refuses a second one.
        site_limit()
        return super().get_form(request, *args, **options)

    def get_fields(self, request: HttpRequest, obj: ArrivalLimit | None = None) -> list[Any]:
        """Whom a limit is for is settled when it is made."""
        return ["applies_to", "new_per_day", "being_learned", "tuning"] if obj else self.fields

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["applies_to", "tuning"]

    def formfield_for_foreignkey(self, db_field: Any, request: Any, **options: Any) -> Any:
        if db_field.name == "deck":
            widget = DeckSelect(db_field, self.admin_site)
            options |= {"form_class": DeckField, "widget": widget, "queryset": visible_decks()}
        return super().formfield_for_foreignkey(db_field, request, **options)

    def has_delete_permission(self, request: HttpRequest, obj: ArrivalLimit | None = None) -> bool:
        is_site = obj is not None and subject_of(obj) is None
        return not is_site and super().has_delete_permission(request, obj)

    def save_model(self, request: HttpRequest, obj: ArrivalLimit, form: Any, change: bool) -> None:
        save_limit(limit=obj, now=timezone.now())

    def delete_model(self, request: HttpRequest, obj: ArrivalLimit) -> None:
        remove_limit(limit=obj, now=timezone.now())

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[ArrivalLimit]) -> None:
        for limit in queryset:
            self.delete_model(request, limit)

    def construct_change_message(
        self, request: HttpRequest, form: Any, formsets: Any, add: bool = False
    ) -> Any:
        return describe_change(form)
