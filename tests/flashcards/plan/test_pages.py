import re

import pytest
from django.utils import timezone

from flashcards.library.bin import bin_deck
from flashcards.library.decks import ensure_deck
from flashcards.models import Learner
from flashcards.study.dates import save_exam
from tests.factories import make_note

HTMX = {"HX-Request": "true"}
GOALS = {"minutes": 15, "recall": 95, "max_interval_days": 3650}
WEEK = {f"day{day}": minutes for day, minutes in enumerate([10, 10, 10, 10, 10, 40, 0])}


def new_per_day(response):
    return int(re.search(r"new cards a day</dt>\s*<dd>(\d+)", response.text)[1])


def deck_rows(response):
    """Each deck's id, and its finish date if it has one."""
    rows = re.findall(r'href="/plan/decks/(\d+)/">(.*?)</li>', response.text, re.DOTALL)
    return {int(pk): re.findall("<strong>(.*?)</strong>", row) for pk, row in rows}


@pytest.fixture
def web(term, client):
    client.force_login(term.learner.user)
    return client


def test_a_preview_follows_the_sliders_and_saves_nothing(term, web):
    term.add(500)
    term.wake()

    less, more = (web.get("/plan/", GOALS | {"minutes": n}, headers=HTMX) for n in (5, 40))

    assert new_per_day(more) > 3 * new_per_day(less)
    assert deck_rows(more) != deck_rows(less)
    assert "data-unsaved" in more.text
    assert Learner.objects.get().minutes_per_day == 15
    assert "data-unsaved" not in web.get("/plan/", GOALS, headers=HTMX).text


def test_goals_are_saved_by_weekday_and_a_link_scales_the_week(web):
    web.post("/plan/", GOALS | WEEK | {"by_weekday": "on", "recall": 90.5})

    saved = Learner.objects.get()
    assert saved.minutes_by_weekday == [10, 10, 10, 10, 10, 40, 0]
    assert saved.recall_target == 0.905
    assert saved.jobs.filter(kind="replan").exists()
    tried = web.get("/plan/?minutes=27").context["work"].plan.settings.minutes
    assert tried == (21, 21, 21, 21, 21, 84, 0)


def test_a_target_between_the_steps_stays_unless_it_is_moved(web):
    Learner.objects.update(recall_target=0.9512)
    web.post("/plan/", GOALS | {"minutes": 20})
    assert Learner.objects.values_list("minutes_per_day", "recall_target").get() == (20, 0.9512)


@pytest.mark.parametrize(
    "wrong",
    [
        {"minutes": 0},
        {"minutes": ""},
        {"minutes": 5000},
        {"recall": "nan"},
        {"recall": 100},
        {"max_interval_days": 1},
        {"by_weekday": "on"},
    ],
)
def test_goals_that_make_no_sense_are_explained_and_not_saved(web, wrong):
    before = list(Learner.objects.values())
    assert 'role="alert"' in web.post("/plan/", GOALS | wrong).text
    assert 'role="alert"' in web.get("/plan/", GOALS | wrong, headers=HTMX).text
    assert list(Learner.objects.values()) == before


def test_many_decks_show_a_screenful_and_the_rest_on_request(term, web):
    for number in range(40):
        ensure_deck(learner=term.learner, name=f"Course::Week {number:02}")
    term.add(3, "Course::Week 39")

    def shown(**view):
        rows = deck_rows(web.get("/plan/", GOALS | view, headers=HTMX))
        return [term.learner.decks.get(pk=pk).name for pk in rows]

    assert len(shown()) == 12
    assert {"Course", "Course::Week 39"} <= set(shown())
    assert shown(find="WEEK 25") == ["Course::Week 25"]
    assert len(shown(every_deck="on")) == 41


def test_a_decks_settings_are_previewed_saved_and_cleared(term, web):
    deck = term.add(100, "Course::Part")
    term.wake()
    url = f"/plan/decks/{deck.pk}/"
    chosen = {"priority": 4, "own_target": "on", "recall": 98, "most_new_per_day": 2}

    assert new_per_day(web.get(url, chosen, headers=HTMX)) == 2
    web.post(url, chosen)
    deck.refresh_from_db()
    assert (deck.priority, deck.recall_target, deck.most_new_per_day) == (4, 0.98, 2)

    web.post(url, {"priority": "", "recall": 98})
    deck.refresh_from_db()
    assert (deck.priority, deck.recall_target, deck.most_new_per_day) == (None, None, None)


def test_an_exam_on_a_tag_covers_those_below_it_and_is_added_once(term, web, learner):
    tagged = make_note(learner, deck="A", tags=["anatomy::heart"])
    make_note(learner, "Other", deck="B")
    assert 'value="anatomy"' in web.get("/plan/exams/add/?tag=anatomy").text

    for _ in range(2):
        web.post("/plan/exams/add/", {"day": term.date(20), "tag": "Anatomy"})

    exam = learner.exams.get()
    assert term.wake().plan.exams[exam.pk].new_cards == {tagged.cards.get().deck_id: 1}
    assert "on the day" in web.get("/plan/").text
    web.post(f"/plan/exams/{exam.pk}/remove/")
    assert not learner.exams.exists()


@pytest.mark.parametrize(
    ("sent", "reason"),
    [
        ({"day": "2030-01-07", "tag": "known"}, "after today"),
        ({"day": "2300-01-07", "tag": "known"}, "Check the year"),
        ({"day": "2030-02-01", "tag": "unknown"}, "no tag called"),
        ({"day": "2030-02-01"}, "either a deck or a tag"),
    ],
)
def test_an_exam_that_cannot_be_keeps_what_was_typed(web, learner, sent, reason):
    make_note(learner, tags=["known"])
    page = web.post("/plan/exams/add/", sent | {"title": "Finals"}).text
    assert reason in page
    assert 'value="Finals"' in page
    assert not learner.exams.exists()


def test_an_exam_is_mentioned_only_on_related_decks_and_goes_to_the_bin_with_its_own(term, web):
    term.give(1)
    examined, other, now = term.add(200, "Examined"), term.add(1, "Other"), timezone.now()
    save_exam(learner=term.learner, deck=examined, day=term.date(3), now=now)
    term.wake()

    assert "does not fit" in web.get(f"/decks/{examined.pk}/").text
    assert "does not fit" not in web.get(f"/decks/{other.pk}/").text
    bin_deck(learner=term.learner, deck=examined, now=now)
    assert web.get("/plan/").context["exams"] == []


def test_notices_refresh_themselves_only_until_the_plan_is_made(term, web):
    term.add(5)
    assert "hx-get" in web.get("/plan/notices/").text
    term.wake()
    assert "hx-get" not in web.get("/plan/notices/").text


def test_days_off_are_added_moved_and_removed(term, web, learner):
    backwards = {"first": term.date(5), "last": term.date(2)}
    assert "cannot come before" in web.post("/plan/days-off/add/", backwards).text

    web.post("/plan/days-off/add/", {"first": term.date(5)})
    off = learner.days_off.get(first=term.date(5), last=term.date(5))
    web.post(f"/plan/days-off/{off.pk}/", {"first": term.date(0), "last": term.date(1)})
    assert "Today is a day off" in web.get("/plan/").text

    web.post(f"/plan/days-off/{off.pk}/remove/")
    assert "Today is a day off" not in web.get("/plan/").text
