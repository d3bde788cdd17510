"""The main job from end to end, against the real `cairn serve` and its Celery worker."""

from playwright.sync_api import expect

from tests.browser.studying import EASY, GOOD, answer, eventually, question
from tests.server import environment, serving
from tests.support import PASSWORD

PATIENCE_MS = 60_000


def cards_in_boxes(page, deck_url):
    page.goto(deck_url)
    return [int(count) for count in page.locator("#boxes [data-cards]").all_inner_texts()]


def recorded_answers(page):
    return len(page.request.get("/api/answers/").json()["results"])


def test_a_newcomer_studies_a_real_deck_on_a_phone(new_device, shared, tmp_path):
    with serving(environment(tmp_path)) as (_process, url):
        page = new_device(url)
        page.set_default_timeout(PATIENCE_MS)
        page.goto("/")
        page.get_by_label("Username").fill("first")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password again").fill(PASSWORD)
        page.get_by_role("button", name="Create account").tap()
        page.get_by_text("60 min").tap()
        page.get_by_role("button", name="Continue").tap()

        page.get_by_role("link", name="Import a file").tap()
        page.set_input_files("input[type=file]", shared / "data/decks/gcse-chemistry.apkg")
        page.get_by_role("button", name="Import", exact=True).tap()
        page.get_by_role("link", name="Go to your decks").tap()
        page.locator(".decks .row", has_text="C2_Elements").tap()
        expect(page.locator("#boxes")).to_contain_text("45")
        deck_url = page.url
        assert sum(cards_in_boxes(page, deck_url)) == 0

        page.get_by_role("link", name="Study this deck").tap()
        asked = [answer(page, EASY if turn % 2 else GOOD) for turn in range(20)]
        page.locator("#undo").tap()
        expect(page.locator("#spoken")).to_contain_text(asked[-1][:20])
        assert question(page) == asked[-1]
        eventually(page, lambda: recorded_answers(page) == 19)

        boxes = cards_in_boxes(page, deck_url)
        assert sum(boxes) == len(set(asked[:-1]))
        assert sum(count > 0 for count in boxes) > 1
        page.context.close()
