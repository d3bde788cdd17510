from datetime import date, timedelta
from io import BytesIO
from itertools import pairwise

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from flashcards import jobs
from flashcards.library.bin import bin_notes
from flashcards.library.media import add_media
from flashcards.models import Note
from flashcards.stats import summaries
from landmarks.timeline import bursts
from landmarks.timeline.scales import FIRST_DAY, LAST_DAY, Scale
from tests.landmarks.events import make_event
from tests.landmarks.history import picture, study, write

MARCH = date(2025, 3, 10)


def rows_of(api, **query):
    return {row["first"]: row for row in api.get("/api/timeline/", query).json()["rows"]}


def titles(row):
    return [mark["title"] for mark in row["landmarks"]]


def run_jobs(learner, kind):
    for job in learner.jobs.filter(kind=kind, state="waiting"):
        jobs.run(job.pk)


@given(st.sampled_from(list(Scale)), st.integers(FIRST_DAY, LAST_DAY))
def test_rows_follow_each_other_with_no_gap(scale, day):
    spans = scale.page(day)

    assert spans[-1].first <= day <= spans[-1].last
    assert all(before.last + 1 == after.first for before, after in pairwise(spans))


def test_a_row_holds_its_landmarks_beside_its_study(learner, api):
    make_event(learner, "Lisbon trip", MARCH, 5)
    make_event(learner, "Spring holiday", date(2025, 3, 21), kind="holiday", memorability=0.6)
    card = write(learner, "Olá", date(2025, 2, 27), studied=date(2025, 3, 16), deck="Lang::Pt")
    write(learner, "Adeus", date(2025, 3, 31), deck="Lang::Pt")
    study(learner, card, date(2025, 3, 18))

    rows = rows_of(api, scale="months")

    march = rows["2025-03-01"]
    assert list(rows) == ["2025-03-01", "2025-02-01"]
    assert [(mark["title"], mark["kind"]) for mark in march["landmarks"]] == [
        ("First day of study", "milestone"),
        ("Lisbon trip", "event"),
        ("Spring holiday", "holiday"),
    ]
    assert march["decks_started"] == [learner.decks.get(name="Lang").pk]
    assert (march["notes_written"], march["answers"], march["cards_started"]) == (1, 2, 1)


@pytest.mark.parametrize("scale", list(Scale))
def test_paging_back_at_any_scale_meets_everything_once(learner, api, scale):
    for day in date(1999, 12, 31), date(2024, 2, 29), date(2024, 12, 30), date(2025, 6, 15):
        write(learner, "Note", day, studied=day)
    make_event(learner, "Long ago", date(1975, 5, 5))
    rows, query = [], {"scale": scale}

    while query.get("until", True):
        page = api.get("/api/timeline/", query).json()
        rows, query = rows + page["rows"], {"scale": scale, "until": page["earlier"]}

    assert sum(row["notes_written"] for row in rows) == sum(row["answers"] for row in rows) == 4
    assert titles(rows[-1]) == ["Long ago"]


def test_days_are_the_learners_own(learner, api):
    learner.time_zone = "Pacific/Kiritimati"
    learner.rollover_hour = 0
    learner.save()
    write(learner, "At two in the morning", MARCH, studied=MARCH)

    [(day, row)] = rows_of(api, scale="days", until="2025-03-31").items()

    assert (day, row["notes_written"], row["answers"]) == ("2025-03-11", 1, 1)


def test_each_scale_shows_its_own_best_landmarks(learner, api):
    for week in range(14):
        day = date(2025, 1, 6) + timedelta(weeks=week)
        make_event(learner, f"Outing {week}", day, memorability=0.99 - week / 50)
        make_event(learner, "Choir", day, memorability=0.98)
    make_event(learner, "New Year", date(2025, 1, 1), kind="holiday", memorability=1)

    year = titles(rows_of(api, scale="years")["2025-01-01"])
    months = rows_of(api, scale="months")

    assert year == ["Outing 0", "Choir", *(f"Outing {week}" for week in range(1, 9))]
    assert titles(months["2025-01-01"])[0] == "New Year"
    assert titles(months["2025-04-01"]) == ["Choir", "Outing 13"]
    assert titles(rows_of(api, scale="months", threshold=0.9)["2025-04-01"]) == ["Choir"]


def test_a_trip_shows_on_each_of_its_days_across_pages(learner, api):
    make_event(learner, "Lisbon trip", MARCH, 3)

    assert list(rows_of(api, scale="days", until="2025-04-10")) == ["2025-03-12", "2025-03-11"]


def test_streaks_and_returns_are_milestones(learner, api):
    card = write(learner, "Daily", MARCH)
    for day in [*range(8), 50]:
        study(learner, card, MARCH + timedelta(days=day))

    marks = [mark for row in rows_of(api, scale="months").values() for mark in row["landmarks"]]

    assert {mark["title"]: mark["first"] for mark in marks} == {
        "First day of study": "2025-03-10",
        "7-day streak": "2025-03-16",
        "Back after 42 days away": "2025-04-29",
    }


def test_a_long_log_fills_in_once_the_worker_has_read_it(learner, api, web, monkeypatch):
    monkeypatch.setattr(summaries, "SHORT_LOG", 1)
    card = write(learner, "Often", MARCH, studied=MARCH)
    study(learner, card, MARCH + timedelta(days=1))

    assert "Reading your history" in web.get("/timeline/").text
    run_jobs(learner, summaries.JOB)
    study(learner, card, MARCH + timedelta(days=2))

    assert rows_of(api, scale="months")["2025-03-01"]["answers"] == 3


def test_a_search_opens_on_its_hits_and_marks_each(learner, api, web):
    write(learner, "heart <i>valve</i>", date(2020, 1, 1), studied=date(2023, 5, 2))
    write(learner, "heart wall", date(2023, 5, 20))
    write(learner, "lung", date(2023, 5, 10))

    found = api.get("/api/timeline/", {"search": "heart"}).json()
    page = web.get("/timeline/", {"q": "heart"})

    assert (found["scale"], found["hits"], found["earlier"]) == ("days", 2, None)
    assert {row["first"]: row["hits"] for row in found["rows"]} == {
        "2023-05-20": 1,
        "2023-05-02": 1,
    }
    assert page.context["overview"].hit_marks.count("M") == 2
    listed = api.get("/api/cards/", {"search": page.context["rows"][1].hits_search}).json()
    assert len(listed["results"]) == 1
    assert "heart valve" in page.text


@pytest.mark.parametrize(
    ("query", "status", "says"),
    [
        ({"q": "(unclosed"}, 200, 'role="alert"'),
        ({"q": "100% nothing"}, 200, "0 cards found"),
        ({"q": "deck:none"}, 200, "0 cards found"),
        ({"until": "0001-01-01", "scale": "years"}, 200, "Later"),
        ({"until": "9999-12-31", "scale": "weeks"}, 200, "Earlier"),
        ({"scale": "eons"}, 409, "no part of the timeline"),
    ],
)
def test_odd_requests_get_a_plain_answer(learner, web, query, status, says):
    write(learner, "Note", MARCH)

    response = web.get("/timeline/", query)

    assert (response.status_code, says in response.text) == (status, True)


def test_impossible_dates_and_markup_do_no_harm(learner, web):
    make_event(learner, "<script>alert(1)</script>", MARCH)
    for created_ms in -(2**60), 2**60:
        card = write(learner, "Odd", MARCH)
        Note.objects.filter(pk=card.note_id).update(created_ms=created_ms)
        assert web.get(f"/timeline/cards/{card.pk}/").status_code == 200

    assert "&lt;script&gt;alert" in web.get("/timeline/").text
    assert "2 cards found" in web.get("/timeline/?q=odd").text


def test_more_history_takes_no_more_queries(learner, web):
    def queries_with(more):
        for n in more:
            day = MARCH - timedelta(days=20 * n)
            card = write(learner, "Note", day, studied=day, deck=f"Deck {n}")
            event = make_event(learner, f"Event {n}", day)
            learner.anchors.create(deck=card.deck, event=event)
            make_event(learner, f"Exam {n}", date(2025, 7, n + 1), subject="exam")
        urls = ["/timeline/", "/timeline/offers/", f"/timeline/events/{event.pk}/"]
        web.get(urls[0])
        with CaptureQueriesContext(connection) as queries:
            for url in urls:
                web.get(url, {"scale": "months"})
        return len(queries)

    assert queries_with(range(1, 2)) == queries_with(range(2, 8))


def shown_colours(learner, api, **query):
    """By row, the colour at the left of its picture."""
    rows_of(api, **query)
    run_jobs(learner, bursts.JOB)
    assert api.get("/api/timeline/", query).json()["complete"]
    return {
        day: tuple(round(part / 255) for part in image.getpixel((5, 5)))
        for day, row in rows_of(api, **query).items()
        if row["picture"]
        for image in [Image.open(BytesIO(api.get(row["picture"]).content))]
    }


def test_a_burst_shows_the_picture_most_like_the_others(learner, api):
    add_media(learner=learner, name="broken.png", file=ContentFile(b"\x89PNG\r\n\x1a\nnot quite"))
    backs = [
        '<img src="broken.png"><img src="missing.png">',
        picture(learner, "a.png", "red"),
        picture(learner, "b.png", "blue", "lime"),
        picture(learner, "c.png", "lime", "yellow", "lime", "lime"),
    ]
    cards = [write(learner, "Burst", MARCH, back=back) for back in backs]
    write(learner, "Alone", date(2025, 3, 11), back=picture(learner, "d.png", "white"))
    green, blue, white = (0, 1, 0), (0, 0, 1), (1, 1, 1)

    by_day = shown_colours(learner, api, scale="days", until="2025-03-31")
    by_month = shown_colours(learner, api, scale="months")
    bin_notes(learner=learner, note_ids=[cards[2].note_id], now=timezone.now())

    assert by_day == {"2025-03-10": blue, "2025-03-11": white}
    assert by_month == {"2025-03-01": blue}
    assert shown_colours(learner, api, scale="months")["2025-03-01"] in (green, (1, 0, 0))
