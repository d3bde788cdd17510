from playwright.sync_api import expect

from tests.browser.test_accessibility import NARROWEST, faults_of
from tests.factories import make_cards


def test_the_palette_by_touch_and_by_keys_teaches_the_main_button(device_of, learner):
    deck = make_cards(learner, 2, deck="Spanish verbs")[0].deck
    page = device_of(learner, viewport=NARROWEST, service_workers="block")
    page.goto("/")
    chosen = page.get_by_role("option", selected=True)

    page.get_by_role("button", name="Go to").tap()
    page.keyboard.type("sp")
    expect(chosen).to_have_text("Study Spanish verbs")
    assert faults_of(page, "palette") == []
    chosen.tap()
    page.wait_for_url(f"**/study/?deck={deck.pk}")
    expect(page.locator("#flip")).to_be_visible()

    page.keyboard.press("Control+k")
    page.keyboard.type("p")
    expect(chosen).to_have_text("Plan")
    page.keyboard.press("ArrowDown")
    expect(chosen).to_have_text("Progress")
    page.keyboard.press("Enter")
    page.wait_for_url("**/stats/")

    page.goto("/")
    expect(page.get_by_role("link", name="Continue: Spanish verbs, 1 min")).to_be_visible()
    assert faults_of(page, "home") == []
