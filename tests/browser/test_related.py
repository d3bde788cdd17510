from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.studying import open_study
from tests.factories import make_note
from tests.recommender.related.conftest import CARDS, work


def test_related_cards_after_an_answer_and_while_writing(device_of, learner):
    notes = {name: make_note(learner, *sides) for name, sides in CARDS.items()}
    work()
    page = device_of(learner, service_workers="block")

    open_study(page, f"?search=nid:{notes['valves'].pk}")
    page.keyboard.press("Space")
    page.locator("#panels summary").click()
    expect(page.locator("#panels")).to_contain_text("Both mention")
    page.get_by_role("button", name="Not related").first.click()
    expect(page.locator("#panels")).to_contain_text("Marked as not related")
    assert not learner.note_links.get().related

    page.goto(f"/notes/{notes['dog'].pk}/")
    page.frame_locator("iframe.editor-box[title='Front']").locator("[contenteditable]").click()
    page.keyboard.type(" Olympus Mons volcano ")
    panel = page.get_by_role("region", name="Related cards")
    expect(panel).to_contain_text("Tallest volcano on Mars")
    assert Axe().run(page, context=".related-draft").violations_count == 0
    panel.get_by_role("button", name="Related", exact=True).first.click()
    expect(panel).to_contain_text("You linked these")
    assert learner.note_links.get(related=True).first == notes["volcano"]
