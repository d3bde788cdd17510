import math
from typing import Any

from django import forms
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

from flashcards.errors import Refused
from flashcards.models import Deck, Learner
from flashcards.models.learners import MOST_MINUTES
from flashcards.study.dates import LONGEST_TITLE
from flashcards.study.goals import MOST_NEW_PER_DAY, DeckGoals, Goals, check_minutes

SLIDER_MINUTES = 90


def _percent(share: float) -> float:
    return round(share * 200) / 2


def _share(percent: float, saved: float | None) -> float:
    """A target converted from an import lies between the steps, and stays unless it is moved."""
    return saved if saved and _percent(saved) == percent else percent / 100


class GoalsForm(forms.Form):
    minutes = forms.IntegerField(
        label=_("Minutes a day"), min_value=1, max_value=MOST_MINUTES, required=False
    )
    by_weekday = forms.BooleanField(label=_("Different minutes on some days"), required=False)
    recall = forms.FloatField(label=_("How much to remember"), min_value=80, max_value=99)
    max_interval_days = forms.IntegerField(
        label=_("Longest gap between reviews, in days"),
        help_text=_("Every card comes back at least this often, however well you know it."),
        widget=forms.NumberInput({"form": "goals", "autocomplete": "off"}),
        min_value=7,
        max_value=36500,
    )

    def __init__(self, data: Any, *, shown: Goals) -> None:
        self.shown = shown
        initial = {
            "minutes": max(1, round(sum(shown.minutes) / 7)),
            "by_weekday": len(set(shown.minutes)) > 1,
            "recall": _percent(shown.recall_target),
            "max_interval_days": shown.max_interval_days,
            **{f"day{day}": minutes for day, minutes in enumerate(shown.minutes)},
        }
        super().__init__(data, initial=initial)
        for day, name in WEEKDAYS.items():
            self.fields[f"day{day}"] = forms.IntegerField(
                label=name, min_value=0, max_value=MOST_MINUTES, required=False
            )

    def weekdays(self) -> list[forms.BoundField]:
        return [self[f"day{day}"] for day in WEEKDAYS]

    def slider_end(self) -> int:
        return min(MOST_MINUTES, max(SLIDER_MINUTES, 2 * max(self.shown.minutes)))

    def clean(self) -> None:
        by_weekday = self.cleaned_data["by_weekday"]
        for hidden in [self["minutes"]] if by_weekday else self.weekdays():
            self.errors.pop(hidden.name, None)
        if not self.errors:
            try:
                check_minutes(self.goals().minutes)
            except Refused as refusal:
                raise forms.ValidationError(str(refusal)) from None

    def goals(self) -> Goals:
        values = self.cleaned_data
        names = [f"day{day}" if values["by_weekday"] else "minutes" for day in WEEKDAYS]
        return Goals(
            minutes=[values[name] or 0 for name in names],
            recall_target=_share(values["recall"], self.shown.recall_target),
            max_interval_days=values["max_interval_days"],
        )


class ViewForm(forms.Form):
    """What the plan page is showing, apart from the goals."""

    SPANS = [(28, _("4 weeks")), (91, _("3 months")), (364, _("A year"))]

    span = forms.TypedChoiceField(choices=SPANS, coerce=int, required=False)
    find = forms.CharField(required=False)
    every_deck = forms.BooleanField(required=False)

    def clean_span(self) -> int:
        return self.cleaned_data["span"] or self.SPANS[1][0]


class AskedForm(forms.Form):
    """What a link to these pages may carry."""

    minutes = forms.IntegerField(min_value=1, max_value=MOST_MINUTES, required=False)
    deck = forms.IntegerField(min_value=0, max_value=2**63 - 1, required=False)
    tag = forms.CharField(required=False)


def cleaned(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        raise Refused(_("Something in that address is not right. Open the plan afresh."))
    return form.cleaned_data


def scaled_to(minutes: list[int], mean: int) -> list[int]:
    """The same shape of week, with at least this mean."""
    return [min(MOST_MINUTES, math.ceil(day * 7 * mean / sum(minutes))) for day in minutes]


class DeckGoalsForm(forms.Form):
    priority = forms.TypedChoiceField(
        label=_("Share of new cards"),
        help_text=_("High gets twice as many as Normal, and Low half. Reviews go on regardless."),
        coerce=int,
        empty_value=None,
        required=False,
        widget=forms.RadioSelect,
    )
    own_target = forms.BooleanField(label=_("Its own recall target"), required=False)
    recall = forms.FloatField(label=_("How much to remember"), min_value=80, max_value=99)
    most_new_per_day = forms.IntegerField(
        label=_("Most new cards a day"),
        help_text=_("Leave it empty to let your minutes decide. It counts subdecks too."),
        min_value=0,
        max_value=MOST_NEW_PER_DAY,
        required=False,
    )

    def __init__(self, data: Any, *, deck: Deck, inherited_target: float) -> None:
        self.deck, nested = deck, len(deck.levels) > 1
        usual = None if nested else Deck.Priority.NORMAL
        initial = {
            "priority": usual if deck.priority is None else deck.priority,
            "own_target": deck.recall_target is not None,
            "recall": _percent(deck.recall_target or inherited_target),
            "most_new_per_day": deck.most_new_per_day,
        }
        super().__init__(data, initial=initial)
        priority = self.fields["priority"]
        assert isinstance(priority, forms.ChoiceField)
        inherit = [("", _("Part of the deck above"))] if nested else []
        priority.choices = [*inherit, *reversed(Deck.Priority.choices)]

    def goals(self) -> DeckGoals:
        values = self.cleaned_data
        target = _share(values["recall"], self.deck.recall_target)
        priority = values["priority"]
        usual = priority == Deck.Priority.NORMAL and len(self.deck.levels) == 1
        return DeckGoals(
            priority=None if usual else priority,
            recall_target=target if values["own_target"] else None,
            most_new_per_day=values["most_new_per_day"],
        )


def _date_field(label: Any, **options: Any) -> forms.DateField:
    return forms.DateField(
        label=label, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"), **options
    )


class ExamForm(forms.Form):
    day = _date_field(_("Date"))
    deck = forms.ModelChoiceField(
        Deck.objects.none(), label=_("Deck"), empty_label=_("None: use a tag"), required=False
    )
    tag = forms.CharField(
        label=_("Or a tag"),
        help_text=_("For an exam that covers parts of several decks."),
        widget=forms.TextInput({"list": "tags", "autocomplete": "off", "autocapitalize": "none"}),
        required=False,
    )
    title = forms.CharField(label=_("Name (optional)"), max_length=LONGEST_TITLE, required=False)

    def __init__(self, data: Any, *, learner: Learner, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        deck = self.fields["deck"]
        assert isinstance(deck, forms.ModelChoiceField)
        deck.queryset = learner.decks.only("name", "owner").order_by("key")


class DaysOffForm(forms.Form):
    first = _date_field(_("First day"))
    last = _date_field(_("Last day"), help_text=_("Leave it empty for one day."), required=False)
    title = forms.CharField(label=_("Name (optional)"), max_length=LONGEST_TITLE, required=False)

    def clean_last(self) -> Any:
        return self.cleaned_data["last"] or self.cleaned_data.get("first")
