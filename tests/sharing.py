from datetime import timedelta

from django.utils import timezone

from flashcards import jobs
from flashcards.models import Job
from flashcards.sharing import groups
from flashcards.sharing.publishing import publish
from flashcards.sharing.subscribing import subscribe
from tests.factories import make_note

_KINDS = ("publish", "import", "hand out")


def settle():
    """Runs sharing's jobs, and leaves the slow planning that they ask for."""
    while job := Job.objects.filter(state="waiting", kind__in=_KINDS).order_by("pk").first():
        Job.objects.filter(pk=job.pk).update(run_after=timezone.now())
        jobs.run(job.pk)
        job.refresh_from_db()
        assert job.state == "done", job.message


def share(author, deck_name="Deck", notes=(("Front", "Back"),), **options):
    """Adds the notes and publishes the deck: on the site, unless `options` say otherwise."""
    for front, back in notes:
        make_note(author, front, back, deck=deck_name)
    if not options.keys() & {"on_site", "groups", "by_link"}:
        options["on_site"] = True
    options.setdefault("with_tags", True)
    deck = author.decks.get(name=deck_name)
    publication = publish(learner=author, deck=deck, now=timezone.now(), **options)
    settle()
    publication.refresh_from_db()
    return publication


def take(learner, publication, link=""):
    subscription = subscribe(
        learner=learner, publication_id=publication.pk, link=link, now=timezone.now()
    )
    settle()
    learner.refresh_from_db()
    subscription.refresh_from_db()
    return subscription


def furnish_sharing(learner, deck, secret):
    """The deck is shared by a link and with a group, neither of which a stranger has."""
    now = timezone.now()
    group = groups.create_group(learner=learner, name=secret, now=now)
    described = {"description": secret, "topics": [secret]}
    publication = share(learner, deck.name, (), groups=[group], by_link=True, **described)
    deadline = now.date() + timedelta(days=20)
    assignment = group.assignments.create(publication=publication, deadline=deadline)
    return {
        "publication_id": publication.pk,
        "group_id": group.pk,
        "member_id": learner.pk,
        "assignment_id": assignment.pk,
        "link_code": "not-a-link",
        "group_code": "not-a-link",
    }
