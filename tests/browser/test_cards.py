"""Cards in their frame, on the study page."""

import pytest
from playwright.sync_api import expect

from tests.browser.pictures import png, store, wav
from tests.browser.studying import (
    answers_of,
    card_of,
    eventually,
    open_study,
    wait_for_answers,
    wait_for_state,
)
from tests.factories import make_note

COUNT_PLAYS = """
    window.played = [];
    const { play } = HTMLMediaElement.prototype;
    HTMLMediaElement.prototype.play = function () {
        played.push(this.src);
        return play.call(this);
    };
"""


@pytest.fixture
def page(device_of, learner):
    return device_of(learner, service_workers="block")


def flip(page):
    page.keyboard.press("Space")
    wait_for_state(page, "answer")


def test_a_typed_answer_is_compared_a_whole_character_at_a_time(page, learner):
    make_note(learner, "Type it", "कि café", stock="typed")
    open_study(page)
    box = card_of(page).get_by_label("Type the answer")

    box.fill("की cafe\u0301")
    box.press("Enter")

    expect(card_of(page).locator(".typeBad")).to_have_text(["की"])
    expect(card_of(page).locator(".typeMissed")).to_have_text(["कि"])


def test_enter_that_confirms_composed_text_does_not_flip(page, learner):
    make_note(learner, "Type it", "日本", stock="typed")
    open_study(page)
    box = card_of(page).get_by_label("Type the answer")
    box.focus()
    keyboard = page.context.new_cdp_session(page)

    keyboard.send(
        "Input.imeSetComposition", {"text": "にほん", "selectionStart": 3, "selectionEnd": 3}
    )
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    keyboard.send("Input.insertText", {"text": "日本"})
    expect(box).to_have_value("日本")
    box.press("Enter")

    expect(card_of(page).locator("[data-label=Correct]")).to_have_text("日本")


def test_a_hint_opens_without_flipping_and_pictures_load(page, learner):
    store(learner, "a é.png", png())
    note_type = make_note(learner, '<img src="a é.png"><img src="gone.png">', "clue").note_type
    note_type.templates[0]["front"] = "<p>{{Front}}{{hint:Back}}</p>"
    note_type.save()
    open_study(page)

    card_of(page).get_by_role("button", name="Back").click()

    expect(card_of(page).get_by_text("clue")).to_be_visible()
    expect(card_of(page).locator("img")).to_have_js_property("naturalWidth", 290)
    expect(card_of(page)).to_contain_text("Missing file: gone.png")
    wait_for_state(page, "question")


def test_sounds_play_in_order_and_one_that_cannot_says_so(page, learner):
    store(learner, "good.wav", wav())
    store(learner, "bad.ogg", b"not a sound")
    make_note(learner, "Listen", "[sound:good.wav][sound:bad.ogg]")
    page.add_init_script(COUNT_PLAYS)
    open_study(page)

    flip(page)

    expect(page.locator("[data-notice=format]")).to_have_text("This browser cannot play bad.ogg")
    card_of(page).get_by_role("button", name="Play").first.click()
    eventually(page, lambda: page.evaluate("played.length") == 3)


def test_remote_pictures_wait_for_one_tap(page, learner):
    asked = []

    def stand_in(route):
        asked.append(route.request.url)
        route.fulfill(body=png(), content_type="image/png")

    page.context.route("https://pictures.example/**", stand_in)
    make_note(learner, '<img src="https://pictures.example/a.png">')
    open_study(page)
    expect(card_of(page)).to_have_text("Picture from the web")
    assert asked == []

    page.get_by_role("button", name="Show for this deck").click()

    expect(card_of(page).locator("img")).to_have_js_property("naturalWidth", 290)
    assert learner.decks.get().allow_remote_images


def test_a_scripted_card_finds_what_it_expects_and_can_flip_and_grade(page, learner):
    store(learner, "_helper.js", b"window.word = 'helped'")
    store(learner, "_a.png", png())
    make_note(
        learner,
        """<script src="_helper.js"></script><button onclick="pycmd('ans')">Turn</button><img>
        <script>
          sessionStorage.setItem("word", sessionStorage.word ? "kept" : word);
          $("img").prop("src", "_a.png").after(sessionStorage.getItem("word"));
        </script>""",
        """<button onclick="pycmd('ease4')">Easy</button>""",
    )
    open_study(page)
    expect(card_of(page)).to_contain_text("helped")
    expect(card_of(page).locator("img")).to_have_js_property("naturalWidth", 290)

    card_of(page).get_by_role("button", name="Turn").click()
    expect(card_of(page).get_by_text("kept")).to_be_visible()
    page.wait_for_timeout(400)  # The guard against double taps.
    card_of(page).get_by_role("button", name="Easy").click()

    wait_for_answers(page, learner, 1)
    assert answers_of(learner).get().grade == 4


def test_a_scripted_card_reaches_neither_the_page_nor_the_site(page, learner, console_errors):
    visited = []
    page.context.route("**/from-card*", lambda route: (visited.append(route), route.fulfill()))
    make_note(
        learner,
        """<p></p><script>
          const say = (word) => (document.querySelector("p").textContent += word);
          try { parent.document.title; } catch { say("no page, "); }
          new Image().src = "/from-card.png";
          fetch("/from-card").catch(() => say("no network"));
        </script>""",
    )
    open_study(page)

    expect(card_of(page).locator("p")).to_have_text("no page, no network")
    assert visited == []
    assert all("from-card" in error for error in console_errors)
    console_errors.clear()


def test_an_uploaded_svg_runs_no_script_in_a_tab_of_its_own(page, learner, console_errors):
    store(
        learner,
        "a.svg",
        b'<svg xmlns="http://www.w3.org/2000/svg"><text y="20">still</text>'
        b'<script>document.querySelector("text").textContent = "ran"</script></svg>',
    )

    page.goto("/media/a.svg")

    assert page.locator("text").text_content() == "still"
    console_errors.clear()


def test_speech_uses_a_voice_for_its_language_or_says_that_there_is_none(page, learner):
    note_type = make_note(learner, "<b>hola</b>", "bonjour").note_type
    note_type.templates[0] |= {"front": "{{tts es_ES:Front}}", "back": "{{tts fr_FR:Back}}"}
    note_type.save()
    page.add_init_script(
        """window.said = [];
        window.SpeechSynthesisUtterance = function (text) { this.text = text; };
        speechSynthesis.getVoices = () => [{ name: "Ana", lang: "es-MX", localService: true }];
        speechSynthesis.speak = ({ text, voice }) => said.push(`${voice.name}: ${text}`);"""
    )
    open_study(page)
    expect(card_of(page).get_by_role("button", name="Play")).to_be_visible()

    flip(page)

    expect(page.get_by_text("no voice for the language fr-FR")).to_be_visible()
    assert page.evaluate("said") == ["Ana: hola"]
