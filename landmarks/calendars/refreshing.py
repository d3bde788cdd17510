"""Keeping calendars current: fetching subscriptions, and following the years and the time zone."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import F
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext as _

from flashcards import jobs
from flashcards.errors import Refused
from flashcards.models import Job, Learner
from flashcards.transfer.imports import refusing_bad_files
from flashcards.transfer.pacing import Work, stage
from landmarks.calendars.own_events import in_present_zone
from landmarks.calendars.scoring import score_events
from landmarks.calendars.sources import REFRESH, RENEW, request_refresh
from landmarks.calendars.storing import horizon_at, keep_text, store_events, stored_text
from landmarks.models import Calendar, Subscription
from landmarks.reading.records import Reading, one_line

REFRESH_EVERY = timedelta(hours=6)


@jobs.handles(REFRESH, watched=True)
@jobs.handles(RENEW)
def run_refresh(job: Job) -> jobs.Steps:
    calendar = job.learner.calendars.filter(pk=job.arguments["calendar"]).first()
    if calendar is None:
        return
    fetches = job.arguments["fetch"] and calendar.kind == Calendar.Kind.SUBSCRIPTION
    work = (_fetch if fetches else _lay_out)(calendar, timezone.now())
    try:
        with refusing_bad_files():
            yield from stage(work, 0, 0.9, _("Reading the calendar"))
    except Refused as refusal:
        job.learner.calendars.filter(pk=calendar.pk).update(problem=str(refusal))
    else:
        score_events(job.learner)


def _fetch(calendar: Calendar, now: datetime) -> Work[None]:
    from landmarks.calendars.fetching import fetch, host_of
    from landmarks.reading.occurrences import read_in_steps
    from landmarks.reading.outline import outline_of

    subscription = Subscription.objects.filter(calendar=calendar).first()
    if subscription is None:
        raise address_missing()
    Subscription.objects.filter(pk=subscription.pk).update(tried_at=now)
    outline = outline_of((yield from fetch(subscription.address)))
    text, reading = outline.as_bytes(), None
    if text != stored_text(calendar):
        reading = yield from read_in_steps(outline, calendar.owner.calendar.zone, horizon_at(now))
    with transaction.atomic():
        if reading is not None:
            store_events(calendar=calendar, reading=reading, now=now)
            keep_text(calendar, text)
        row = Calendar.objects.filter(pk=calendar.pk)
        row.update(refreshed_at=now, problem="")
        if name := one_line(outline.name)[:200]:
            row.filter(name=host_of(subscription.address)).update(name=name)


def address_missing() -> Refused:
    return Refused(_("A backup holds no calendar addresses. Enter this one again."))


def _lay_out(calendar: Calendar, now: datetime) -> Work[None]:
    from landmarks.calendars.listing import read_again

    if calendar.kind == Calendar.Kind.OWN:
        with transaction.atomic():
            calendar.owner.lock()
            store_events(calendar=calendar, reading=Reading(in_present_zone(calendar)), now=now)
    elif reading := (yield from read_again(calendar, horizon_at(now))):
        store_events(calendar=calendar, reading=reading, now=now)


@jobs.handles("tend calendars", every=timedelta(hours=1))
def tend_calendars(job: Job) -> None:
    now = timezone.now()
    calendars = Calendar.objects.filter(owner__user__is_active=True).select_related("owner")
    for calendar in calendars.filter(subscription__tried_at__lt=now - REFRESH_EVERY):
        request_refresh(calendar, kind=RENEW)
    current = {"time_zone": F("owner__time_zone"), "horizon_day": horizon_at(now).toordinal()}
    for calendar in calendars.exclude(**current).exclude(kind="subscription", text=None):
        request_refresh(calendar, fetch=False, kind=RENEW)


@receiver(post_save, sender=Learner)
def follow_time_zone(instance: Learner, created: bool, update_fields: Any, **kwargs: Any) -> None:
    if not created and "time_zone" in (update_fields or ["time_zone"]):
        for calendar in instance.calendars.exclude(time_zone=instance.time_zone):
            request_refresh(calendar, fetch=False)
