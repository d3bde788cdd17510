"""Driving the study page as a learner would."""

import time

from playwright.sync_api import expect

from flashcards.models import Review

AGAIN, HARD, GOOD, EASY = 1, 2, 3, 4


def open_study(page, query=""):
    page.goto(f"/study/{query}")
    wait_for_state(page, "question")


def wait_for_state(page, state):
    expect(page.locator("#study")).to_have_attribute("data-state", state, timeout=15_000)


def card_of(page):
    return page.frame_locator("#card iframe:not([inert])").locator("#qa")


def question(page):
    wait_for_state(page, "question")
    expect(card_of(page)).not_to_be_empty()
    return card_of(page).inner_text().strip()


def answer(page, grade=GOOD):
    """By keyboard, which need not wait out the guard against double taps. Gives the question."""
    asked = question(page)
    page.keyboard.press("Space")
    expect(page.locator("#spoken")).to_contain_text("Answer:")
    page.keyboard.press(str(grade))
    expect(page.locator("#spoken")).not_to_contain_text("Answer:")
    return asked


def eventually(page, condition, seconds=15):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        page.wait_for_timeout(50)


def answers_of(learner):
    return learner.reviews.filter(kind=Review.Kind.ANSWER).order_by("time_ms")


def wait_for_answers(page, learner, count):
    eventually(page, lambda: answers_of(learner).count() == count)
