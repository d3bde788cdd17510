from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from flashcards.actions import actions
from tests.factories import make_cards, make_note


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def test_find_tag_delete_and_restore_on_a_phone(page, learner):
    for front in ("黒猫", "猫舌", "犬"):
        make_note(learner, front, deck="Japanese::Animals")
    rows, sheet = page.locator(".hit"), page.locator("#sheet")
    page.goto("/browse/")

    page.get_by_role("searchbox").fill("猫")
    expect(rows).to_have_count(2)
    page.get_by_role("checkbox", name="黒猫").check()
    press(page.locator("#chosen"), "Tag")
    sheet.get_by_label("Tags", exact=True).fill("black")
    page.keyboard.press("Enter")
    expect(page.locator("#change")).to_contain_text("Tagged 1 note")
    expect(rows.last).to_contain_text("#black")
    page.get_by_role("checkbox", name="猫舌").check()
    assert Axe().run(page).violations_count == 0
    press(page, "Select none")

    press(page.locator(".chips"), "Tag")
    sheet.get_by_role("link", name="black").click()
    expect(page.get_by_role("searchbox")).to_have_value("猫 tag:black")
    page.get_by_label("Select all that match").check()
    press(page, "More")
    press(sheet, "Delete")
    sheet.locator(".danger").click()
    expect(page.get_by_text("No cards match")).to_be_visible()

    page.get_by_role("link", name="Bin").click()
    press(page, "Restore")
    expect(page.get_by_text("The bin is empty")).to_be_visible()
    assert learner.cards.count() == 3


def test_select_all_reaches_rows_not_yet_shown_and_is_undone(page, learner, worker, monkeypatch):
    monkeypatch.setattr(actions["suspend"], "step", 10)
    make_cards(learner, 35)
    page.goto("/browse/")

    page.get_by_label("Select all that match").check()
    page.locator(".hit input").first.uncheck()
    page.locator(".hit").last.scroll_into_view_if_needed()
    expect(page.locator(".hit input:checked")).to_have_count(34)
    expect(page.locator("#chosen")).to_contain_text("34 selected")
    press(page, "Suspend")
    expect(page.locator(".hit.suspended")).to_have_count(34, timeout=20_000)

    press(page, "Undo")
    expect(page.locator(".hit.suspended")).to_have_count(0, timeout=20_000)
    expect(page.locator("#change")).to_contain_text("Undone: Suspended 34 cards")
