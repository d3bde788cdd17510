from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from flashcards import jobs
from tests.browser.studying import eventually
from tests.browser.test_editor import press, submit, write
from tests.factories import make_note
from tests.recommender.tags.subjects import fill, texts


def test_chips_follow_the_writing_and_one_tap_adds_one(device_of, learner):
    fill(learner, each=2)
    page = device_of(learner, service_workers="block")
    page.goto("/add/")
    box, chips = page.get_by_label("Tags", exact=True), page.locator("[data-add-tag]")

    write(page, "Front", "comet orbit planet")
    expect(chips.first).to_have_text("astronomy")
    expect(chips).to_have_count(5)
    chips.first.click()
    expect(box).to_have_value("astronomy ")

    expect(chips.first).not_to_have_text("astronomy")
    unwanted = chips.first.get_attribute("data-add-tag")
    press(page, f"Not {unwanted}")
    expect(page.locator(f"[data-add-tag='{unwanted}']")).to_have_count(0)
    eventually(page, lambda: learner.tag_dismissals.filter(name=unwanted).exists())

    box.press("End")
    box.press_sequentially("sail")
    expect(chips).to_have_text(["sailing"])
    chips.first.click()
    box.press_sequentially("week1 ")
    submit(page)

    page.locator("[data-add-tag='week2']").click()
    expect(box).to_have_value("astronomy sailing week2 ")


def test_a_deck_is_tagged_and_untagged(device_of, learner):
    fill(learner)
    text, tag = texts(1, seed=1)[0]
    note = make_note(learner, text, "")
    page = device_of(learner, service_workers="block")
    page.goto(f"/decks/{note.cards.get().deck_id}/")

    press(page, "Tag this deck")
    expect(page.get_by_text("0 of 1 untagged notes")).to_be_visible()
    jobs.run(learner.tag_reviews.get().job_id)
    expect(page.get_by_label(tag, exact=True)).to_be_checked()
    assert Axe().run(page).violations_count == 0
    press(page, "Add the ticked tags")
    expect(page.get_by_text("Every note here has a tag")).to_be_visible()
    assert note.tag_names == [tag]

    press(page, "Undo")
    expect(page.get_by_label(tag, exact=True)).to_be_visible()
    assert note.tag_names == []
