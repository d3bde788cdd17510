from datetime import date, timedelta

from django.utils import timezone
from playwright.sync_api import expect

from flashcards import jobs
from tests.browser.test_accessibility import NARROWEST, faults_of
from tests.landmarks.events import make_event
from tests.landmarks.history import picture, write


def test_sliding_zooming_and_searching_on_a_phone(device_of, learner):
    day = date(timezone.now().year - 1, 7, 10)
    make_event(learner, "Lisbon trip", day, 5, memorability=0.95)
    make_event(learner, "Bank holiday", day, kind="holiday", memorability=0.6)
    make_event(learner, "Dentist", day, memorability=0.15)
    make_event(learner, "Graduation", day - timedelta(days=900))
    write(learner, "Obrigado", day, studied=day, back=picture(learner, "tram.png", "gold"))
    page = device_of(learner, viewport=NARROWEST, service_workers="block")
    trip, holiday, dentist = map(page.get_by_text, ("Lisbon trip", "Bank holiday", "Dentist"))

    page.goto("/stats/")
    page.get_by_role("link", name="Timeline").tap()
    expect(holiday).to_be_visible()
    expect(dentist).to_be_hidden()
    jobs.run(learner.jobs.get(kind="choose pictures").pk)
    page.locator(".written").scroll_into_view_if_needed()
    expect(page.locator(".written img")).to_have_js_property("naturalWidth", 240)
    page.keyboard.press("End")
    expect(page.get_by_text("Graduation")).to_be_visible()

    page.locator("#detail").fill("0")
    expect(holiday).to_be_hidden()
    page.locator("#detail").fill("9")
    expect(dentist).to_be_visible()
    colour = "(title) => getComputedStyle(title).color"
    assert len({title.evaluate(colour) for title in (trip, holiday, dentist)}) == 3
    assert faults_of(page, "timeline") == []

    page.locator(".stretch", has=trip).locator(".when a").tap()
    expect(page.locator(".periods [aria-current]")).to_have_text("Weeks")
    expect(dentist).to_be_visible()

    page.goto("/browse/?q=obrigado")
    page.get_by_role("link", name="Timeline").tap()
    expect(page.locator(".found")).to_contain_text("Obrigado")
    expect(page.locator(".when .hit-marks")).to_be_visible()


def test_pinning_a_deck_and_studying_around_the_landmark(page, learner):
    make_event(learner, "Lisbon trip", date(2024, 7, 10), 5)
    deck = write(learner, "Obrigado", date(2020, 1, 1)).deck

    page.goto(deck.get_absolute_url())
    page.get_by_role("button", name="Pin to a landmark").tap()
    page.get_by_role("button", name="Lisbon trip").tap()
    page.get_by_role("link", name="Pinned to Lisbon trip").tap()
    page.get_by_role("link", name="Study these").tap()

    expect(page.locator("#flip")).to_be_enabled()
