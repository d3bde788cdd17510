from functools import cache
from zoneinfo import available_timezones

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods

from flashcards.models import Learner
from flashcards.views.http import LearnerRequest


@cache
def zone_choices() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in sorted(available_timezones())]


class PreferencesForm(forms.ModelForm):  # type: ignore[type-arg]
    time_zone = forms.ChoiceField(label=_("Time zone"), choices=zone_choices)

    class Meta:
        model = Learner
        fields = ["grade_buttons", "theme", "text_size_percent", "time_zone", "rollover_hour"]
        labels = {
            "grade_buttons": _("Answer buttons"),
            "theme": _("Appearance"),
            "text_size_percent": _("Text size on cards"),
            "rollover_hour": _("A new day starts at"),
        }
        widgets = {
            "text_size_percent": forms.Select(choices=[(n, f"{n}%") for n in range(70, 201, 10)]),
            "rollover_hour": forms.Select(choices=[(hour, f"{hour:02}:00") for hour in range(24)]),
        }


@require_http_methods(["GET", "POST"])
def preferences(request: LearnerRequest) -> HttpResponse:
    form = PreferencesForm(request.POST or None, instance=request.learner)
    if not form.is_valid():
        return render(request, "flashcards/settings.html", {"form": form})
    form.instance.save(update_fields=form.changed_data)
    messages.success(request, _("Settings saved."))
    return redirect("settings")


urlpatterns = [path("settings/", preferences, name="settings")]
