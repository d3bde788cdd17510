from datetime import date

from playwright.sync_api import expect

from tests.landmarks.events import make_event


def test_a_swipe_or_an_arrow_key_labels_the_event_on_the_card(page, learner):
    for title, chance in (("Regatta", 0.5), ("Concert", 0.8), ("Dentist", 0.05)):
        make_event(learner, title, date(2024, 3, 1), probability=chance)
    page.goto("/events/label/")
    card = page.locator(".swipe-card")

    def drag(pixels):
        box = card.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + 40
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + pixels, y, steps=3)
        page.mouse.up()

    drag(-20)
    drag(120)
    expect(card.locator("h2")).to_have_text("Concert")
    expect(page.locator(".htmx-settling")).to_have_count(0)
    page.keyboard.press("ArrowLeft")
    expect(card.locator("h2")).to_have_text("Dentist")

    labels = dict(learner.events.values_list("title", "label"))
    assert labels == {"Regatta": True, "Concert": False, "Dentist": None}
