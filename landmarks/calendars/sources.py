"""Adding and removing calendars. Their events arrive by a job."""

from datetime import datetime

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_variables

from flashcards import jobs
from flashcards.errors import Refused
from flashcards.models import Learner
from landmarks.calendars.scoring import request_scoring
from landmarks.calendars.storing import calendar_for
from landmarks.models import Calendar, Event, Subscription
from landmarks.reading.records import digest, one_line
from landmarks.signals import events_changed

# The same work, when a learner is waiting for it and when nobody is.
REFRESH, RENEW = "refresh calendar", "renew calendar"


def calendars_of(learner: Learner) -> QuerySet[Calendar]:
    """Each with its `event_count`."""
    return learner.calendars.annotate(event_count=Count("events")).order_by("pk")


def being_refreshed(learner: Learner) -> set[int]:
    under_way = learner.jobs.filter(kind=REFRESH, finished_at=None)
    return {arguments["calendar"] for arguments in under_way.values_list("arguments", flat=True)}


def request_refresh(calendar: Calendar, *, fetch: bool = True, kind: str = REFRESH) -> None:
    """Without `fetch`, it is only laid out again from what is stored."""
    jobs.enqueue(kind, calendar.owner, calendar=calendar.pk, fetch=fetch)


@sensitive_variables()
@transaction.atomic
def subscribe(*, learner: Learner, address: str, now: datetime) -> Calendar:
    from landmarks.calendars.fetching import checked_address, host_of

    key = digest(checked_address(address))
    name = host_of(checked_address(address))
    calendar = calendar_for(learner, Calendar.Kind.SUBSCRIPTION, key, name)
    return change_address(calendar=calendar, address=address, now=now)


@sensitive_variables()
@transaction.atomic
def change_address(*, calendar: Calendar, address: str, now: datetime) -> Calendar:
    """For when a secret address has been reset. Labels and anchors stay."""
    from landmarks.calendars.fetching import checked_address

    if calendar.kind != Calendar.Kind.SUBSCRIPTION:
        raise Refused(_("Only a subscription has an address."))
    address = checked_address(address)
    calendar.owner.lock()
    calendar.key, calendar.problem = digest(address), ""
    if calendar.owner.calendars.filter(key=calendar.key).exclude(pk=calendar.pk).exists():
        raise Refused(_("You have subscribed to this address already."))
    calendar.save(update_fields=["key", "problem"])
    stored = {"address": address, "tried_at": now}
    Subscription.objects.update_or_create(calendar=calendar, defaults=stored)
    request_refresh(calendar)
    return calendar


@transaction.atomic
def add_holidays(*, learner: Learner, region: str) -> Calendar:
    from landmarks.reading.public_holidays import region_name

    country, dash, part = region.partition("-")
    region = country.upper() + dash + part
    name = region_name(region)
    if name is None:
        raise Refused(_("Cairn knows no holidays for “%s”.") % region)
    calendar = calendar_for(learner, Calendar.Kind.HOLIDAYS, region, name)
    request_refresh(calendar)
    return calendar


def rename_calendar(*, calendar: Calendar, name: str) -> None:
    calendar.name = one_line(name) or calendar.name
    calendar.save(update_fields=["name"])


@transaction.atomic
def remove_calendar(*, learner: Learner, calendar_id: int) -> None:
    learner.lock()
    learner.calendars.get(pk=calendar_id).delete()
    request_scoring(learner)
    events_changed.send(Event, learner=learner)
