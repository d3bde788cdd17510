import base64

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from flashcards.models import Note
from tests.browser.pictures import png, store
from tests.browser.studying import card_of, eventually, open_study, wait_for_state
from tests.factories import make_note

PASTE = """(area, [html, picture]) => {
    const clipboardData = new DataTransfer();
    if (html) clipboardData.setData("text/html", html);
    const bytes = Uint8Array.from(atob(picture), (character) => character.charCodeAt(0));
    if (picture) clipboardData.items.add(new File([bytes], "image.png", { type: "image/png" }));
    area.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
}"""
HUMMING_MICROPHONE = """
    navigator.mediaDevices.getUserMedia = async () => {
        const context = new AudioContext();
        const tone = context.createOscillator();
        const { stream } = tone.connect(context.createMediaStreamDestination());
        tone.start();
        return stream;
    };
"""


@pytest.fixture
def page(device_of, learner):
    return device_of(learner, service_workers="block")


def field(page, name):
    return page.frame_locator(f"iframe.editor-box[title='{name}']").locator("[contenteditable]")


def write(page, name, text):
    field(page, name).click()
    page.keyboard.press("Control+End")
    page.keyboard.type(text)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def preview(page):
    return page.frame_locator("[data-card-preview] iframe:not([inert])").locator("#qa")


def submit(page, button="Add", reply="Added"):
    press(page, button)
    expect(page.locator("[data-done]")).to_contain_text(reply)


def test_a_note_is_formatted_previewed_and_added_after_a_reload(page, learner):
    make_note(learner, "area", tags=["geometry"])
    page.goto("/add/")
    write(page, "Front", "Area")
    expect(page.get_by_text("Another note starts with the same words")).to_be_visible()
    page.keyboard.type(" of a ")
    press(page, "Bold")
    page.keyboard.type("circle")
    write(page, "Back", "It is")
    page.keyboard.press("Enter")
    press(page, "Maths")
    page.keyboard.type(r"\pi r^2")
    expect(preview(page).locator("msup")).to_be_visible()
    page.get_by_label("Tags").fill("geo")
    press(page, "geometry")

    page.reload()
    expect(field(page, "Front")).to_have_text("Area of a circle")
    submit(page)

    note = learner.notes.latest("pk")
    assert note.fields == ["Area of a <b>circle</b>", r"It is<br>\(\pi r^2\)"]
    assert note.tag_names == ["geometry"]
    page.reload()
    expect(field(page, "Front")).to_be_empty()


def test_the_cloze_button_makes_a_cloze_note_and_counts_up(page, learner):
    page.goto("/add/")
    write(page, "Front", "Paris is in France")
    page.keyboard.press("Control+Shift+ArrowLeft")
    press(page, "Cloze")
    field(page, "Text").click()
    page.keyboard.press("Control+Home")
    for _ in "Paris ":
        page.keyboard.press("Shift+ArrowRight")
    page.keyboard.press("Control+Shift+C")

    submit(page, reply="Added 2 cards")

    assert learner.notes.get().fields[0] == "{{c2::Paris}} is in {{c1::France}}"


def test_pasted_text_loses_its_styling_and_pictures_and_recordings_are_stored(page, learner):
    page.add_init_script(HUMMING_MICROPHONE)
    page.goto("/add/")
    field(page, "Front").evaluate(PASTE, ['<p style="color:red"><i id="x">Look</i></p>', ""])
    field(page, "Front").evaluate(PASTE, ["", base64.b64encode(png()).decode()])
    expect(field(page, "Front").locator("img")).to_have_js_property("naturalWidth", 290)
    field(page, "Back").click()
    press(page, "Record a sound")
    page.wait_for_timeout(500)
    press(page, "Stop")
    expect(field(page, "Back")).to_contain_text("[sound:recording.")

    submit(page)

    front, back = learner.notes.get().fields
    assert front.replace("</i>", "") == '<i>Look<img src="image.png">'
    assert learner.media.get(name=back.removeprefix("[sound:").removesuffix("]")).size > 0


def test_masks_are_drawn_by_touch_and_keep_their_cards_when_one_is_removed(page, learner):
    page.goto("/add/?type=occlusion")
    picture = {"name": "map.png", "mimeType": "image/png", "buffer": png()}
    page.locator("[data-masks] [type=file]").set_input_files(picture)
    expect(page.locator(".mask-board img")).to_have_js_property("naturalWidth", 290)
    box = page.locator(".mask-board").bounding_box()
    screen = page.context.new_cdp_session(page)
    for start, end in [(0.1, 0.3), (0.6, 0.9)]:
        for kind, at in [("touchStart", start), ("touchMove", end), ("touchEnd", None)]:
            points = [{"x": box["x"] + at * 290, "y": box["y"] + at * 290}] if at else []
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(preview(page).locator(".mask")).to_have_count(2)
    submit(page, reply="Added 2 cards")
    note = learner.notes.get()
    first, second, _ = note.fields[0].split("<br>")
    assert first == "{{c1::image-occlusion:rect:oi=1:left=.1:top=.1:width=.2:height=.2}}"

    page.goto(f"/notes/{note.pk}/")
    page.get_by_label("Mask of card 1").press("Delete")
    press(page, "Add mask")
    submit(page, "Save", "Saved")

    assert learner.notes.get().fields[0].startswith(f"{second}<br>{{{{c3::")


def test_imported_html_is_neither_run_nor_mangled(page, learner):
    store(learner, "a.png", png())
    active = "<img src=a.png onload=\"try { parent.document.title = 'ran' } catch {}\">"
    styled = '<span style="color: red" data-x="1">red</span><img class="k" src="a.png"><!-- n --> '
    note = make_note(learner)
    Note.objects.update(content=f"{active}\x1f{styled}")
    page.goto(f"/notes/{note.pk}/")

    write(page, "Back", "more")
    expect(page.locator("#field-0")).to_be_visible()
    submit(page, "Save", "Saved")

    front, back = learner.notes.get().fields
    assert front == active
    assert back.replace("more", "").strip() == styled.strip()
    assert page.title() != "ran"


def test_a_card_is_corrected_in_the_middle_of_study(page, learner):
    make_note(learner, "Question", "Answe")
    open_study(page)
    page.keyboard.press("Space")
    wait_for_state(page, "answer")

    page.keyboard.press("e")
    write(page, "Back", "r 1")
    page.keyboard.press("Control+Enter")

    expect(card_of(page)).to_contain_text("Answer 1")
    expect(page.locator(".editor-sheet")).to_have_count(0)
    assert not learner.reviews.exists()


def test_a_template_is_previewed_as_it_is_written(page, learner):
    page.goto(f"/note-types/{make_note(learner, 'Q', 'A').note_type_id}/templates/1/")

    page.get_by_label("Front", exact=True).fill("Why {{Back}}?")
    expect(preview(page)).to_have_text("Why A?")
    press(page, "Save")

    eventually(page, lambda: learner.cards.count() == 2)


def test_pages_reached_by_a_query_are_accessible_on_a_narrow_phone(device_of, learner):
    make_note(learner, tags=["a::b"])
    page = device_of(learner, viewport={"width": 320, "height": 640}, service_workers="block")
    paths = ["/add/?type=occlusion", "/tags/edit/?name=a::b"]

    for index, path in enumerate(paths):
        page.emulate_media(color_scheme="dark" if index % 2 else "light")
        page.goto(path)
        results = Axe().run(page, options={"iframes": False})
        assert results.violations_count == 0, results.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, path
