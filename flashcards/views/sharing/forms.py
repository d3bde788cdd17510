import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from flashcards.models import Group, Learner
from flashcards.models.sharing import MOST_STARS
from flashcards.sharing.catalogue import LONGEST_QUERY, Order
from flashcards.sharing.groups import assignable, groups_of
from flashcards.sharing.publishing import LONGEST_DESCRIPTION, LONGEST_TITLE, LONGEST_TOPIC

ORDERS = [
    ("", _("Best match")),
    (Order.POPULAR.value, _("Most subscribed")),
    (Order.RATED.value, _("Best rated")),
    (Order.NEW.value, _("Newest")),
]


class SearchForm(forms.Form):
    q = forms.CharField(max_length=LONGEST_QUERY, required=False)
    tag = forms.CharField(max_length=LONGEST_TOPIC, required=False)
    order = forms.ChoiceField(choices=ORDERS, required=False)
    page = forms.IntegerField(min_value=1, required=False)


class RatingForm(forms.Form):
    stars = forms.IntegerField(min_value=1, max_value=MOST_STARS, required=False)


class PublishForm(forms.Form):
    on_site = forms.BooleanField(label=_("Everyone on this site, in the library"), required=False)
    groups = forms.ModelMultipleChoiceField(
        Group.objects.none(),
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    by_link = forms.BooleanField(label=_("Anyone here who has the link"), required=False)
    title = forms.CharField(label=_("Title"), max_length=LONGEST_TITLE)
    description = forms.CharField(
        label=_("Description"),
        max_length=LONGEST_DESCRIPTION,
        widget=forms.Textarea({"rows": 3}),
        required=False,
    )
    topics = forms.CharField(
        label=_("Library tags"),
        help_text=_("With commas between, as in: spanish, verbs, beginner"),
        max_length=1000,
        required=False,
    )
    with_tags = forms.BooleanField(label=_("Include my tags on the notes"), required=False)

    def __init__(self, learner: Learner, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field = self.fields["groups"]
        assert isinstance(field, forms.ModelMultipleChoiceField)
        field.queryset = groups_of(learner).order_by("name")

    def clean_topics(self) -> list[str]:
        return re.split("[,;#、，،]", self.cleaned_data["topics"])


class GroupForm(forms.Form):
    name = forms.CharField(label=_("Name of the group"), max_length=100)


class DeadlineForm(forms.Form):
    deadline = forms.DateField(
        label=_("Deadline"), widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )


class AssignForm(DeadlineForm):
    what = forms.ChoiceField(label=_("Deck"))
    field_order = ["what", "deadline"]

    def __init__(self, learner: Learner, group: Group, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.learner = learner
        taken = learner.subscriptions.filter(active=True)
        near = assignable(learner, group)
        others = near.filter(pk__in=taken.values("publication")) | near.filter(
            pk__in=group.publications.values("pk")
        )
        own = learner.decks.exclude(pk__in=taken.exclude(deck=None).values("deck")).order_by("key")
        sections = {
            _("Your decks"): [(f"deck-{deck.pk}", " › ".join(deck.levels)) for deck in own],
            _("From the library"): [(str(p.pk), p.title) for p in others.order_by("title")],
        }
        field = self.fields["what"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [("", _("Choose a deck")), *(s for s in sections.items() if s[1])]

    def arguments(self) -> dict[str, Any]:
        is_own, _dash, pk = self.cleaned_data["what"].rpartition("-")
        what = {"deck": self.learner.decks.get(pk=pk)} if is_own else {"publication_id": int(pk)}
        return {"deadline": self.cleaned_data["deadline"], **what}
