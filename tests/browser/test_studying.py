import re
from uuid import uuid4

import pytest
from django.core.files.base import ContentFile
from playwright.sync_api import expect

from flashcards import jobs, panels
from flashcards.library.media import add_media
from flashcards.models import Flag, Phase, Review
from tests.browser.studying import (
    AGAIN,
    EASY,
    GOOD,
    answer,
    answers_of,
    card_of,
    eventually,
    open_study,
    question,
    wait_for_answers,
    wait_for_state,
)
from tests.factories import make_cards, make_note


def swipe(page, pixels):
    touch = page.context.new_cdp_session(page)
    steps = [("touchStart", 0), *(("touchMove", n / 4) for n in range(1, 5))]
    for kind, share in steps:
        point = {"x": 195 + share * pixels, "y": 500}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_forgotten_and_new_cards_come_back_until_the_summary(page, learner):
    make_cards(learner, 2)
    open_study(page)
    expect(page.locator("#status")).to_have_text("New card")

    asked = [answer(page, grade) for grade in (AGAIN, EASY)]
    expect(page.locator("#status")).to_have_text(re.compile(r"Box \d+ · \d+% chance of recall"))
    asked.append(answer(page, GOOD))

    assert asked == ["Q0", "Q1", "Q0"]
    expect(page.get_by_role("heading", name="Done for now")).to_be_focused()
    expect(page.locator("#figures dd")).to_have_text(["2", "1 min", "67%"])
    expect(page.locator("#tomorrow")).to_contain_text(re.compile(r"\d+ min"))
    expect(page.get_by_role("button", name="Study more")).to_be_visible()
    assert [each.grade for each in answers_of(learner)] == [AGAIN, EASY, GOOD]


def test_a_button_gives_the_interval_that_it_shows_and_undo_takes_it_back(page, learner):
    card, _other = make_cards(learner, 2)
    open_study(page)
    page.tap("#flip")
    days = int(page.locator("#grade-4 small").inner_text().split()[0])
    page.tap("#grade-4")
    wait_for_answers(page, learner, 1)
    card.refresh_from_db()
    day_of = learner.calendar.day_of
    assert day_of(card.due_ms) - day_of(card.last_review_ms) == days

    page.tap("#undo")

    wait_for_answers(page, learner, 0)
    card.refresh_from_db()
    assert (question(page), card.phase) == ("Q0", Phase.NEW)


def test_a_double_tap_cannot_grade_an_unseen_answer(page, learner):
    make_cards(learner, 2)
    open_study(page)
    expect(page.locator("#flip")).to_be_enabled()

    page.mouse.dblclick(240, 800, delay=20)

    expect(page.locator("#grade-3")).to_be_enabled()
    expect(card_of(page)).to_contain_text("A0")
    page.mouse.dblclick(240, 800, delay=20)
    wait_for_answers(page, learner, 1)
    assert question(page) == "Q1"


def test_a_tap_flips_and_a_swipe_grades_but_only_an_answer(page, learner):
    make_cards(learner, 3)
    open_study(page)
    for pixels in (150, -150):
        expect(page.locator("#flip")).to_be_enabled()
        swipe(page, -pixels)
        wait_for_state(page, "question")
        page.wait_for_timeout(300)
        page.touchscreen.tap(195, 500)
        wait_for_state(page, "answer")
        expect(page.locator("#grade-3")).to_be_enabled()
        swipe(page, pixels)
        wait_for_state(page, "question")

    wait_for_answers(page, learner, 2)
    assert [each.grade for each in answers_of(learner)] == [GOOD, AGAIN]


def test_two_buttons_by_choice(page, learner):
    learner.grade_buttons = 2
    learner.save(update_fields=["grade_buttons"])
    make_cards(learner, 2)
    open_study(page)

    answer(page, EASY)

    wait_for_answers(page, learner, 1)
    assert answers_of(learner).get().grade == GOOD
    expect(page.locator("#grades button")).to_contain_text(["Again", "Good"])
    expect(page.locator("#grades button")).to_have_count(2)


def test_flag_bury_and_suspend_without_leaving_the_card(page, learner):
    make_note(learner, "One", "Uno", stock="reversed")
    make_cards(learner, 2)
    cards = learner.cards
    open_study(page)

    page.keyboard.press("Control+4")
    expect(page.get_by_role("img", name="Blue flag")).to_be_visible()
    page.keyboard.press("!")
    eventually(page, lambda: cards.filter(suspended=True).count() == 2)
    assert question(page) == "Q0"
    page.tap("#open-menu")
    page.get_by_role("button", name="Bury card").tap()
    eventually(page, lambda: cards.filter(buried_until_ms__gt=0).count() == 1)
    assert question(page) == "Q1"
    page.keyboard.press("u")
    page.keyboard.press("Control+z")

    eventually(page, lambda: cards.filter(suspended=False, buried_until_ms=0).count() == 4)
    assert question(page) == "One"
    assert cards.get(flag=Flag.BLUE).note.fields == ["One", "Uno"]


def test_editing_keeps_the_card_on_show(page, learner):
    make_cards(learner, 2)
    open_study(page)

    page.keyboard.press("e")
    field = page.frame_locator("dialog[open] iframe[title=Front]").get_by_role("textbox")
    field.fill("Mended")
    page.locator("dialog[open]").get_by_role("button", name="Save").click()

    expect(card_of(page)).to_have_text("Mended")
    assert answer(page) == "Mended"


def test_siblings_stay_apart(page, learner):
    for word in "abc":
        make_note(learner, word, word.upper(), stock="reversed")
    open_study(page)

    notes = [answer(page, EASY).lower() for _ in range(6)]

    assert notes == [*"abcabc"]


def test_one_deck_or_a_search_is_studied_alone_and_practice_changes_nothing(page, learner):
    make_note(learner, "Outside")
    card = make_note(learner, "Inside", deck="Languages::Welsh").cards.get()
    parent = learner.decks.get(name="Languages")

    open_study(page, f"?deck={parent.pk}&mode=practice")
    assert [answer(page, AGAIN), answer(page, GOOD)] == ["Inside", "Inside"]
    wait_for_state(page, "over")
    card.refresh_from_db()
    assert (card.phase, card.reps) == (Phase.NEW, 0)
    assert [each.kind for each in learner.reviews] == [Review.Kind.PRACTICE] * 2

    open_study(page, "?search=inside")
    assert answer(page, EASY) == "Inside"
    wait_for_state(page, "over")


def test_study_more_goes_past_the_days_minutes(page, learner):
    learner.minutes_per_day = 1
    learner.save(update_fields=["minutes_per_day"])
    first, *_rest = make_cards(learner, 10)
    now_ms = first.note.created_ms
    spent = {"answer_id": uuid4(), "duration_ms": 100_000}
    learner.all_reviews.create(card=first, time_ms=now_ms, grade=3, phase=0, **spent)
    page.goto("/study/")
    expect(page.get_by_role("heading", name="Nothing to study now")).to_be_visible()

    page.get_by_role("button", name="Study more").tap()

    assert question(page).startswith("Q")


def test_enter_does_not_flip_while_a_word_is_being_composed(page, learner):
    note_type = make_note(learner, "Dog", "犬").note_type
    note_type.templates[0] |= {"front": "{{Front}}{{type:Back}}", "back": "{{type:Back}}"}
    note_type.save()
    open_study(page)
    box = card_of(page).locator("input")
    expect(box).to_be_focused()
    page.keyboard.type("e1 ")
    ime = page.context.new_cdp_session(page)
    ime.send("Input.imeSetComposition", {"text": "いぬ", "selectionStart": 2, "selectionEnd": 2})
    enter = {"type": "rawKeyDown", "key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 229}

    ime.send("Input.dispatchKeyEvent", enter)
    ime.send("Input.insertText", {"text": "犬"})

    expect(box).to_have_value("e1 犬")
    page.keyboard.press("Enter")
    expect(page.locator("#spoken")).to_contain_text("Answer:")
    page.keyboard.press("3")
    wait_for_answers(page, learner, 1)


def test_sound_starts_inside_the_tap_and_an_unplayable_one_says_so(page, learner):
    add_media(learner=learner, name="noise.ogg", file=ContentFile(b"no browser plays this"))
    make_note(learner, "Listen", "[sound:noise.ogg]")
    open_study(page)
    page.evaluate(
        """() => {
          const { play } = HTMLMediaElement.prototype;
          window.startedIn = [];
          HTMLMediaElement.prototype.play = function () {
            startedIn.push(window.event?.type);
            return play.call(this);
          };
        }"""
    )

    page.tap("#flip")
    expect(page.get_by_text("This browser cannot play noise.ogg")).to_be_visible()
    page.keyboard.press("r")

    assert page.evaluate("startedIn") == ["click", "keydown"]


def test_text_size_changes_at_once_and_is_remembered(page, learner):
    make_cards(learner, 1)
    open_study(page)
    page.tap("#open-menu")

    page.get_by_role("button", name="Larger text").tap()

    expect(card_of(page)).to_have_css("zoom", "1.1")
    eventually(page, lambda: learner.refresh_from_db() or learner.text_size_percent == 110)


def test_another_apps_panel_comes_under_the_answer_only(page, learner, monkeypatch):
    card, _other = make_cards(learner, 2)
    monkeypatch.setitem(panels._url_names, "answer", ["card"])
    fragment = {"body": "<p>Related</p>", "content_type": "text/html"}
    page.route(f"**/cards/{card.pk}/", lambda route: route.fulfill(**fragment))
    open_study(page)

    page.tap("#flip")
    expect(page.locator("#panels")).to_have_text("Related")
    page.tap("#grade-4")

    expect(page.locator("#panels")).to_be_empty()


@pytest.mark.parametrize(("width", "height"), [(320, 568), (844, 390)])
def test_every_control_fits_the_screen_and_the_thumb(device_of, learner, width, height):
    make_cards(learner, 1, deck="A deck with a very long name indeed, far wider than a phone")
    page = device_of(learner, viewport={"width": width, "height": height})
    open_study(page, f"?deck={learner.decks.get().pk}")
    page.tap("#flip")

    boxes = [each.bounding_box() for each in page.locator("#study :is(a, button):visible").all()]

    assert len(boxes) == 8
    for box in boxes:
        assert min(box["width"], box["height"]) >= 43.5
        assert box["x"] + box["width"] <= width
        assert box["y"] + box["height"] <= height


def test_a_long_sitting_shows_each_card_once_and_asks_for_few_packs(page, learner):
    make_cards(learner, 30)
    jobs.run_waiting()
    open_study(page)
    shown, replies = [], []
    for _ in range(7):
        shown.append(question(page))
        with page.expect_response(lambda r: '"answer"' in (r.request.post_data or "")) as reply:
            answer(page, EASY)
        replies.append(reply.value.json()["pack"])

    assert shown == [f"Q{n}" for n in range(7)]
    assert sum("cards" in pack for pack in replies) == 1
    assert learner.reviews.count() == 7
