from datetime import date, datetime, timedelta
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from flashcards.api.base import LARGEST_ID
from landmarks.reading.records import LONGEST_TEXT

MOST_SKIPPED = 200


def _address_field(label: Any, **options: Any) -> forms.CharField:
    typing = {"inputmode": "url", "autocomplete": "off", "autocapitalize": "none"}
    return forms.CharField(label=label, widget=forms.TextInput(typing), **options)


def _date_field(label: Any, **options: Any) -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    return forms.DateField(label=label, widget=widget, **options)


def _time_field(label: Any, **options: Any) -> forms.TimeField:
    widget = forms.TimeInput({"type": "time"}, "%H:%M")
    return forms.TimeField(label=label, widget=widget, required=False, **options)


class SubscribeForm(forms.Form):
    address = _address_field(
        _("Address"), help_text=_("It starts with https:// or webcal://, and is never shown again.")
    )


class HolidaysForm(forms.Form):
    country = forms.ChoiceField(label=_("Country"))
    part = forms.ChoiceField(label=_("Region"), required=False)

    def __init__(self, data: Any = None, *, country: str = "") -> None:
        from landmarks.reading.public_holidays import countries, parts_of

        super().__init__(data, initial={"country": country})
        parts = sorted(parts_of(country).items(), key=lambda pair: pair[1])
        fields: dict[str, Any] = self.fields
        fields["country"].choices = [("", _("Choose a country")), *countries().items()]
        fields["part"].choices = [("", _("The whole country")), *parts]
        self.has_parts = bool(parts)

    @property
    def region(self) -> str:
        return "-".join(filter(None, [self.cleaned_data["country"], self.cleaned_data["part"]]))


class CalendarForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=200)
    address = _address_field(
        _("New address"), required=False, help_text=_("Only if it has changed. Your labels stay.")
    )


class EventForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=LONGEST_TEXT)
    first = _date_field(_("First day"))
    last = _date_field(_("Last day"), required=False, help_text=_("Leave it empty for one day."))
    starts = _time_field(_("From"), help_text=_("Leave the times empty for whole days."))
    ends = _time_field(_("Until"))
    location = forms.CharField(label=_("Place (optional)"), max_length=LONGEST_TEXT, required=False)
    landmark = forms.BooleanField(label=_("It is a landmark for me"), required=False, initial=True)

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("ends") and not given.get("starts"):
            self.add_error("starts", _("Say when it starts too, or leave both times empty."))
        elif given.get("starts") and given.get("last") and not given.get("ends"):
            self.add_error("ends", _("Say when it ends on its last day."))

    def span(self) -> tuple[date, date | None]:
        first, last, starts, ends = map(self.cleaned_data.get, ("first", "last", "starts", "ends"))
        assert first
        if starts is None:
            return first, last
        if ends and ends < starts and not last and first < date.max:
            last = first + timedelta(days=1)
        return datetime.combine(first, starts), ends and datetime.combine(last or first, ends)


class AnswerForm(forms.Form):
    label = forms.ChoiceField(
        choices=[("yes", "yes"), ("no", "no"), ("unset", "unset"), ("skip", "skip")]
    )

    @property
    def value(self) -> bool | None:
        return {"yes": True, "no": False}.get(self.cleaned_data["label"])


class SwipeForm(AnswerForm):
    event = forms.IntegerField(min_value=0, max_value=LARGEST_ID)
    skipped = forms.RegexField(r"^(\d{1,18},)*$", required=False, max_length=20 * MOST_SKIPPED)
