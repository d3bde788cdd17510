from datetime import timedelta

from axe_playwright_python.sync_playwright import Axe
from django.utils import timezone
from playwright.sync_api import expect

from flashcards import jobs
from flashcards.models import Learner, Phase, Review
from flashcards.study.dates import save_exam
from tests.browser.studying import AGAIN, answer, eventually, wait_for_state
from tests.factories import make_cards


def test_sliders_preview_at_once_and_save_on_request(page, learner):
    make_cards(learner, 60)
    jobs.run_waiting()
    page.goto("/plan/")
    save, finish = page.get_by_role("button", name="Save plan"), page.locator("#deck-rows strong")
    before = finish.inner_text()
    expect(save).to_be_hidden()

    page.get_by_role("slider", name="Minutes a day").fill("2")
    expect(finish).not_to_have_text(before)
    expect(page.get_by_role("spinbutton", name="Minutes a day")).to_have_value("2")
    pass_rate = page.locator("#pass-rate").inner_text()
    page.get_by_role("slider", name="How much to remember").fill("85")
    expect(page.locator("#pass-rate")).not_to_have_text(pass_rate)
    page.get_by_label("Different minutes on some days").check()
    page.get_by_role("slider", name="Sunday").fill("0")
    page.get_by_label("Longest gap").fill("365")
    assert Learner.objects.get().minutes_per_day == 15
    save.click()

    expect(page.get_by_text("Plan saved.")).to_be_visible()
    saved = Learner.objects.values_list("weekday_minutes", "recall_target", "max_interval_days")
    assert saved.get() == ([2, 2, 2, 2, 2, 2, 0], 0.85, 365)


def test_a_new_exam_shows_its_recall_once_it_is_planned(page, learner):
    make_cards(learner, 5, tags=["cells"])
    page.goto(f"/plan/exams/add/?deck={learner.decks.get().pk}")
    page.get_by_label("Date").fill(str(timezone.now().date() + timedelta(days=20)))
    page.get_by_label("Or a tag").fill("cel")
    expect(page.locator("#tags option")).to_have_attribute("value", "cells")
    page.get_by_label("Or a tag").fill("cells")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#exam-rows")).to_contain_text("Planning…")

    jobs.run_waiting()

    expect(page.locator("#exam-rows")).to_contain_text("on the day")


def test_a_sprint_takes_cards_through_every_box_and_survives_a_reload(page, learner):
    make_cards(learner, 2)
    jobs.run_waiting()
    sprinted = learner.reviews.filter(kind=Review.Kind.SPRINT)
    page.goto(f"/sprint/?deck={learner.decks.get().pk}")
    page.get_by_role("button", name="Start sprint").click()

    asked = [answer(page) for _ in range(4)]
    eventually(page, lambda: sprinted.count() == 4)
    page.reload()
    expect(page.locator("#status")).to_contain_text("Box 2")
    asked += [answer(page) for _ in range(8)]

    wait_for_state(page, "over")
    assert asked == ["Q0", "Q1"] * 6
    assert sprinted.count() == 12


def test_practice_changes_no_schedule(page, learner):
    make_cards(learner, 2)
    jobs.run_waiting()
    before = list(learner.cards.values())
    page.goto(f"/sprint/?deck={learner.decks.get().pk}")
    page.get_by_role("link", name="practise").click()

    asked = [answer(page, AGAIN), answer(page), answer(page)]

    wait_for_state(page, "over")
    assert asked[0] == asked[2] != asked[1]
    assert learner.reviews.filter(kind=Review.Kind.PRACTICE, phase=Phase.NEW).count() == 3
    assert list(learner.cards.values()) == before


def test_the_pages_are_accessible_and_fit_a_small_phone(device_of, site_admin):
    deck, now = make_cards(site_admin, 30, deck="Science::Cells")[0].deck, timezone.now()
    save_exam(learner=site_admin, deck=deck, day=now.date() + timedelta(days=2), now=now)
    jobs.run_waiting()
    page = device_of(site_admin, viewport={"width": 320, "height": 640})
    for url in ("/plan/?minutes=1", f"/plan/decks/{deck.pk}/", "/plan/exams/add/", "/sprint/"):
        page.goto(url)
        results = Axe().run(page)
        assert not results.violations_count, results.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") == 320, url
