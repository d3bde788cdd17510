"""Why an event was chosen, in the learner's words."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from landmarks.memorability.personal import LABELS
from landmarks.models import Event

DUPLICATE = "duplicate"
_MOST = 3
_SENTENCES = {
    DUPLICATE: gettext_noop("It is in another of your calendars too, and counts there."),
    LABELS: gettext_noop("It is like events that you marked as landmarks."),
    "subject=exam": gettext_noop("It looks like an exam."),
    "subject=milestone": gettext_noop("It looks like a big moment in life."),
    "subject=celebration": gettext_noop("It looks like a celebration."),
    "subject=birthday": gettext_noop("It looks like a birthday."),
    "subject=feast": gettext_noop("It is one of the year’s great days."),
    "subject=holiday": gettext_noop("It is a public holiday."),
    "subject=trip": gettext_noop("It looks like a trip."),
    "subject=occasion": gettext_noop("It looks like a conference or another big occasion."),
    "subject=outing": gettext_noop("It looks like an outing or a visit."),
    "duration=hours": gettext_noop("It lasts longer than most appointments."),
    "duration=day": gettext_noop("It takes up much of a day."),
    "duration=days": gettext_noop("It lasts more than a day."),
    "duration=weeks": gettext_noop("It lasts many days."),
    "duration=months": gettext_noop("It lasts more than a month."),
    "time_of_day=all day": gettext_noop("You set whole days aside for it."),
    "time_of_day=evening": gettext_noop("It is in the evening."),
    "weekday=weekend": gettext_noop("It starts at the weekend."),
    "recurrence=once": gettext_noop("It does not repeat."),
    "recurrence=yearly": gettext_noop("It comes only once a year."),
    "busy=away": gettext_noop("It shows you as away."),
    "location=place": gettext_noop("It has a place of its own."),
    "invitees=many": gettext_noop("Many people were invited."),
    "invitees=crowd": gettext_noop("A crowd was invited."),
    "role=organiser": gettext_noop("You organised it."),
    "response=accepted": gettext_noop("You accepted it."),
    "company=outsiders": gettext_noop("It is with people from outside your organisation."),
    "company=mixed": gettext_noop("Some of its people are from outside your organisation."),
    "familiarity=strangers": gettext_noop("You seldom meet these people."),
    "title_atypia=unique": gettext_noop("Nothing else in the year around it has this title."),
    "title_atypia=rare": gettext_noop("Its title is rare in your calendar."),
    "location_atypia=unique": gettext_noop("Nothing else in the year around it is at this place."),
    "location_atypia=rare": gettext_noop("You are seldom at this place."),
    "organiser_atypia=unique": gettext_noop("Its organiser invited you only this once."),
    "organiser_atypia=rare": gettext_noop("Its organiser seldom invites you."),
    "attendee_atypia=unique": gettext_noop("Someone in it is in none of your other events."),
    "attendee_atypia=rare": gettext_noop("Someone in it is seldom in your events."),
}


def tellable(reasons: list[str]) -> str:
    """The first few that there are words for, as an event stores them."""
    return ",".join([reason for reason in reasons if reason in _SENTENCES][:_MOST])


def reasons_for(event: Event) -> list[str]:
    if event.label is not None:
        return [_("You marked it as a landmark.") if event.label else _("You said it is not one.")]
    found = [_(_SENTENCES[reason]) for reason in event.reasons.split(",") if reason in _SENTENCES]
    if not found and event.is_landmark:
        return [_("Several small things about it are unusual in your calendar.")]
    return found
