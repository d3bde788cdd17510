from datetime import timedelta
from uuid import uuid4

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.utils import timezone
from playwright.sync_api import expect

from flashcards import jobs
from flashcards.models import Card
from flashcards.stats import calibration, summaries
from flashcards.study.answering import answer_card
from tests.factories import make_cards


@pytest.fixture
def cards(learner):
    cards = make_cards(learner, 3, deck="Spanish::Irregular verbs", tags=["subjunctive"])
    for days_ago, grade in [(40, 3), (30, 1), (29, 3), (2, 3)]:
        now = timezone.now() - timedelta(days=days_ago)
        for card in cards:
            answer_card(learner=learner, card_id=card.pk, answer_id=uuid4(), grade=grade, now=now)
    Card.objects.update(lapses=5, strength=3)
    return cards


def test_the_pages_fit_a_small_phone_and_are_accessible(device_of, learner, cards, monkeypatch):
    monkeypatch.setattr(calibration, "FEWEST_IN_BAND", 1)
    page = device_of(learner, viewport={"width": 320, "height": 640})

    for path in ("/stats/", "/stats/memory/", f"/cards/{cards[0].pk}/"):
        page.goto(path)
        page.get_by_text("Show the numbers").last.click()
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            results = Axe().run(page, options={"iframes": False})
            assert not results.violations_count, results.generate_report()


def test_a_tag_is_chosen_by_typing_part_of_its_name(page, cards):
    page.goto("/stats/?period=year")

    page.get_by_role("button", name="Everything").click()
    page.get_by_role("searchbox").fill("SUBJ")
    expect(page.get_by_role("link", name="Deck Spanish")).to_have_count(0)
    page.get_by_role("link", name="Tag subjunctive").click()

    expect(page).to_have_title("Progress: subjunctive · Cairn")
    expect(page.get_by_role("link", name="Year")).to_have_attribute("aria-current", "page")


def test_the_page_fills_in_once_a_long_history_is_read(page, learner, cards, monkeypatch):
    monkeypatch.setattr(summaries, "SHORT_LOG", 1)
    page.goto("/stats/")
    expect(page.get_by_role("progressbar")).to_be_visible()

    jobs.run(learner.jobs.get(kind=summaries.JOB).pk)

    expect(page.get_by_role("heading", name="Cards known")).to_be_visible()
