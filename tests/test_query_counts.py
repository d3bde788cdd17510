"""No page asks the database more often as its data grows. Later routes are covered too."""

from datetime import timedelta
from uuid import uuid4

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from cairn.accounts.models import Invitation
from flashcards import jobs
from flashcards.actions import act_on_cards
from flashcards.library.bin import bin_notes
from flashcards.models import Job
from flashcards.sharing import groups
from flashcards.study.answering import answer_card
from recommender.related.links import judge
from tests.belongings import SECRET, address, furnish, routes
from tests.conftest import make_learner
from tests.factories import make_note
from tests.landmarks.events import make_event
from tests.sharing import share, take

FEW, MORE = 1, 4


def grow(learner, owned, n):
    """One more of everything."""
    now, name = timezone.now(), f"subject{n}"
    soon = now.date() + timedelta(days=5 + 2 * n)
    note = make_note(learner, f"{SECRET} {name}", deck=f"{SECRET} deck::{name}", tags=[name])
    card = note.cards.get()
    make_note(learner, f"{SECRET} {name}", deck=name, stock="reversed", tags=[f"{name}s"])
    for card_id in card.pk, owned["card_id"]:
        answer_card(learner=learner, card_id=card_id, answer_id=uuid4(), grade=3, now=now)
    bin_notes(learner=learner, note_ids=[make_note(learner, name, deck=name).pk], now=now)
    act_on_cards(learner=learner, action="flag", card_ids=[card.pk], arguments={"flag": 1}, now=now)
    judge(learner=learner, note_id=owned["note_id"], other_id=note.pk, related=True)
    learner.saved_searches.create(name=name, query=name)
    learner.goals.create(text=name, first_set_at=now, set_at=now)
    learner.exams.create(title=name, deck=card.deck, date=soon)
    learner.days_off.create(title=name, first=soon, last=soon)
    Invitation.objects.create(created_by=learner.user)
    make_event(learner, f"{name} exam", soon, subject="exam")
    event = make_event(learner, f"{name} trip", now.date() - timedelta(days=n))
    learner.anchors.create(deck_id=owned["deck_id"], event=event)

    other, group = make_learner(name), learner.owned_groups.get(pk=owned["group_id"])
    groups.join_group(learner=other, code=group.code, now=now)
    theirs = groups.create_group(learner=other, name=name, now=now)
    groups.join_group(learner=learner, code=theirs.code, now=now)
    take(learner, share(other, f"Taken {name}", topics=[name]))
    share(other, f"Offered {name}", groups=[group], on_site=True)
    groups.assign(learner=learner, group_id=group.pk, deadline=soon, deck=card.deck, now=now)


def query_counts(client, learner, urls):
    # Of plans, which are slow to make, only this learner's is on these pages.
    Job.objects.filter(kind="replan").exclude(owner=learner).delete()
    jobs.run_waiting()
    client.force_login(learner.user)
    counts = {}
    for url in urls:
        with CaptureQueriesContext(connection) as queries:
            client.get(url)
        counts[url] = len(queries)
    return counts


def test_more_of_everything_takes_no_more_queries(client, site_admin):
    owned = furnish(site_admin)
    urls = [address(pattern, owned) for name, pattern in routes() if name != "api-schema"]
    for n in range(FEW):
        grow(site_admin, owned, n)
    before = query_counts(client, site_admin, urls)
    for n in range(FEW, FEW + MORE):
        grow(site_admin, owned, n)

    after = query_counts(client, site_admin, urls)

    assert after["/stats/"] > 3
    # A part of a page may appear only once there is enough to show in it.
    assert {url: (before[url], n) for url, n in after.items() if n > before[url] + MORE // 2} == {}
