import base64
import io
import re
import time
import wave
from datetime import timedelta

import pytest
import time_machine
from django.contrib.sessions.models import Session
from django.core.files.base import ContentFile
from django.utils import timezone
from playwright.sync_api import expect

from flashcards.library.media import add_media
from flashcards.models import Phase
from flashcards.study.log import set_due_days
from tests.browser.conftest import LAN_HOST
from tests.browser.network import Network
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
from tests.support import PASSWORD

PIXEL = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAAAAAAALAAAAAABAAEAAAICRAEAOw==")
# The lost connection itself, and the card's frame refusing the scripts that these tests inject.
BROUGHT_ABOUT = re.compile("net::ERR_|when fetching the script|Blocked script execution")
EVERYTHING_KEPT = """async () => {
  const done = (request) => new Promise((give) => (request.onsuccess = () => give(request.result)));
  const database = await done(indexedDB.open("cairn"));
  const kept = [{ ...localStorage }];
  for (const name of database.objectStoreNames) {
    kept.push(await done(database.transaction(name).objectStore(name).getAll()));
  }
  for (const name of await caches.keys()) {
    kept.push((await (await caches.open(name)).keys()).map(({ url }) => url));
  }
  return JSON.stringify(kept);
}"""


@pytest.fixture
def phone_of(live_server, new_device, console_errors, settings):
    """A signed-in phone that has had a moment online, with a `network` of its own."""
    phones = []
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, LAN_HOST]

    def open_phone(learner, host="127.0.0.1", clock=None):
        network = Network(live_server.url)
        page = new_device(f"http://{host}:{network.port}")
        page.network = network
        phones.append(page)
        if clock:
            page.clock.set_system_time(clock)
        page.goto("/account/login/?next=/settings/")
        sign_in(page, learner)
        eventually(page, lambda: page.evaluate("localStorage.stocked"))
        if host != LAN_HOST:
            eventually(page, lambda: page.evaluate("!!navigator.serviceWorker.controller"))
        return page

    yield open_phone
    for page in phones:
        page.context.close()
        page.network.close()
    console_errors[:] = [error for error in console_errors if not BROUGHT_ABOUT.search(error)]


def sign_in(page, learner):
    page.fill("[name=username]", learner.user.username)
    page.fill("[name=password]", PASSWORD)
    with page.expect_navigation():
        page.press("[name=password]", "Enter")


def reconnect(page):
    page.network.state = "up"
    page.evaluate("dispatchEvent(new Event('online'))")


def expect_waiting(page, count):
    expect(page.get_by_text(f"{count} to send")).to_be_visible()


def reopened(page):
    fresh = page.context.new_page()
    fresh.network = page.network
    page.close()
    return fresh


def silence():
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x80" * 800)
    return file.getvalue()


def test_a_cold_start_offline_studies_with_media_and_undo_and_sends_true_times(phone_of, learner):
    add_media(learner=learner, name="dot.gif", file=ContentFile(PIXEL))
    add_media(learner=learner, name="hush.wav", file=ContentFile(silence()))
    make_note(learner, 'Picture <img src="dot.gif">[sound:hush.wav]')
    make_cards(learner, 2)
    page = phone_of(learner)
    page.network.state = "down"
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page = reopened(page)
    page.add_init_script(
        """const { play } = HTMLMediaElement.prototype;
        HTMLMediaElement.prototype.play = function () {
          this.addEventListener("ended", () => (window.heard = true));
          return play.call(this);
        };"""
    )

    page.goto("/")
    page.get_by_role("link", name="Study everything").tap()
    expect(card_of(page).locator("img")).to_have_js_property("naturalWidth", 1)
    card_of(page).get_by_role("button", name="Play").tap()
    eventually(page, lambda: page.evaluate("window.heard"))
    page.locator("#study").focus()
    before = time.time()
    answer(page, EASY)
    answer(page, AGAIN)
    expect_waiting(page, 2)
    page = reopened(page)
    open_study(page)
    page.tap("#undo")
    assert answer(page, EASY) == "Q0"
    after = time.time()
    expect_waiting(page, 4)
    page = reopened(page)
    page.network.state = "up"
    page.goto("/settings/")

    wait_for_answers(page, learner, 2)
    assert [each.grade for each in answers_of(learner)] == [EASY, EASY]
    assert all(before - 1 < each.time_ms / 1000 < after + 0.2 for each in answers_of(learner))
    expect(page.get_by_text("to send")).to_be_hidden()


def test_tomorrows_cards_come_tomorrow_with_no_network(phone_of, learner):
    now = timezone.now()
    due_tomorrow = make_note(learner, "Tomorrow").cards.get()
    today = learner.calendar.today(now)
    set_due_days(learner=learner, days={due_tomorrow.pk: today + 1}, now=now)
    page = phone_of(learner)
    page.network.state = "down"
    page.goto("/study/")
    expect(page.get_by_role("heading", name="Nothing to study now")).to_be_visible()
    page.get_by_role("button", name="Study more").tap()
    assert question(page) == "Tomorrow"

    tomorrow = now + timedelta(days=1)
    page.clock.set_system_time(tomorrow)
    open_study(page)
    assert answer(page) == "Tomorrow"
    with time_machine.travel(tomorrow + timedelta(minutes=5)):
        reconnect(page)
        wait_for_answers(page, learner, 1)

    assert answers_of(learner).get().time_ms / 1000 == pytest.approx(tomorrow.timestamp(), abs=20)


def test_a_signal_that_carries_nothing_does_not_stop_a_deck(phone_of, learner):
    make_note(learner, "Outside")
    deck = make_note(learner, "Inside", deck="Welsh").cards.get().deck
    page = phone_of(learner)
    page.network.state = "silent"

    open_study(page, f"?deck={deck.pk}")

    assert answer(page, EASY) == "Inside"
    expect(page.get_by_role("heading", name="Done for now")).to_be_visible()


def test_a_note_jotted_offline_is_added_once_as_text(phone_of, learner):
    make_cards(learner, 1)
    page = phone_of(learner)
    page.network.state = "down"
    page.goto("/add/")
    page.get_by_label("Front").fill("Is a <b> c?\nSay why")
    page.get_by_label("Back").fill("Yes")
    page.network.state = "loses replies"
    page.get_by_role("button", name="Save note").tap()
    expect_waiting(page, 1)

    reconnect(page)

    expect(page.get_by_text("to send")).to_be_hidden()
    fields = [note.fields for note in learner.notes.order_by("pk")]
    assert fields == [["Q0", "A0"], ["Is a &lt;b&gt; c?<br>Say why", "Yes"]]


def test_an_answer_whose_reply_is_lost_is_resent_by_itself_and_counts_once(phone_of, learner):
    card, _other = make_cards(learner, 2)
    page = phone_of(learner)
    open_study(page)
    page.network.state = "loses replies"
    answer(page, EASY)
    wait_for_answers(page, learner, 1)
    expect_waiting(page, 1)

    page.network.state = "up"

    expect(page.get_by_text("to send")).to_be_hidden(timeout=15_000)
    card.refresh_from_db()
    assert (answers_of(learner).count(), card.reps) == (1, 1)


def test_two_devices_answer_one_card_offline_and_the_later_answer_decides(phone_of, learner):
    [card] = make_cards(learner, 1)
    first, second = phone_of(learner), phone_of(learner)
    for page, grade in (first, EASY), (second, AGAIN):
        page.network.state = "down"
        open_study(page)
        answer(page, grade)

    reconnect(second)
    wait_for_answers(second, learner, 1)
    reconnect(first)
    wait_for_answers(first, learner, 2)

    card.refresh_from_db()
    assert [each.grade for each in answers_of(learner)] == [EASY, AGAIN]
    assert (card.reps, card.phase) == (2, Phase.LEARNING)


def test_an_answer_to_a_card_deleted_meanwhile_is_kept_and_holds_nothing_up(phone_of, learner):
    gone, kept = make_cards(learner, 2)
    page = phone_of(learner)
    page.network.state = "down"
    open_study(page)
    answer(page, EASY)
    answer(page, EASY)
    gone.note.delete()

    reconnect(page)

    wait_for_answers(page, learner, 2)
    cards = [(each.card_id, each.former_card) for each in answers_of(learner)]
    assert cards == [(None, gone.pk), (kept.pk, None)]


def test_a_wrong_clock_gives_true_times_even_if_it_is_reset_offline(phone_of, learner):
    make_cards(learner, 3)
    page = phone_of(learner, clock=timezone.now() - timedelta(days=400))
    page.network.state = "down"
    open_study(page)
    before = time.time()
    answer(page, EASY)
    page.clock.set_system_time(timezone.now() + timedelta(hours=5))
    answer(page, GOOD)
    after = time.time()

    reconnect(page)

    wait_for_answers(page, learner, 2)
    assert [each.grade for each in answers_of(learner)] == [EASY, GOOD]
    assert all(before - 2 < each.time_ms / 1000 < after + 2 for each in answers_of(learner))


def test_answers_wait_through_an_expired_login_and_another_learners_visit(
    phone_of, learner, stranger
):
    add_media(learner=learner, name="Private.gif", file=ContentFile(PIXEL))
    for _ in range(2):
        make_note(learner, 'Private <img src="Private.gif">', deck="Private")
    page = phone_of(learner)
    open_study(page)
    page.evaluate("localStorage.draft = 'Private'")
    Session.objects.all().delete()
    answer(page, EASY)

    page.get_by_role("link", name="Sign in 1").tap()
    sign_in(page, stranger)
    expect(page.get_by_role("heading", name="Nothing to study now")).to_be_visible()
    assert "Private" not in page.evaluate(EVERYTHING_KEPT)
    assert not stranger.reviews.exists()
    page.goto("/settings/")
    page.get_by_role("button", name="Sign out").tap()
    sign_in(page, learner)

    wait_for_answers(page, learner, 1)


def test_signing_out_warns_of_unsent_answers_and_then_clears_the_device(phone_of, learner):
    add_media(learner=learner, name="Private.gif", file=ContentFile(PIXEL))
    make_note(learner, 'Private <img src="Private.gif">')
    page = phone_of(learner)
    page.context.route("**/study/sync/", lambda route: route.abort())
    other_tab = page.context.new_page()
    open_study(other_tab)
    answer(other_tab)
    expect_waiting(other_tab, 1)
    assert "Private.gif" in page.evaluate(EVERYTHING_KEPT)

    page.get_by_role("button", name="Sign out").tap()
    expect(page.get_by_role("dialog")).to_contain_text("waiting on this device: 1")
    page.get_by_role("button", name="Stay signed in").tap()
    page.get_by_role("button", name="Sign out", exact=True).tap()
    page.get_by_role("button", name="Sign out and lose them").tap()

    for tab in page, other_tab:
        expect(tab.get_by_role("heading", name="Sign in")).to_be_visible()
    kept = page.evaluate(EVERYTHING_KEPT)
    assert "Private" not in kept
    assert "grade" not in kept


def test_plain_http_studies_through_a_lost_connection(phone_of, learner):
    make_cards(learner, 15)
    page = phone_of(learner, host=LAN_HOST)
    open_study(page)
    assert page.evaluate("[typeof crypto.randomUUID, typeof caches]") == ["undefined"] * 2
    page.network.state = "down"

    asked = [answer(page, EASY) for _ in range(15)]
    wait_for_state(page, "over")
    reconnect(page)

    assert asked == [f"Q{n}" for n in range(15)]
    wait_for_answers(page, learner, 15)


def test_the_app_can_be_installed_and_a_new_version_replaces_the_old(phone_of, learner, settings):
    make_cards(learner, 2)
    page = phone_of(learner)
    problems = page.context.new_cdp_session(page).send("Page.getInstallabilityErrors")
    assert {each["errorId"] for each in problems["installabilityErrors"]} <= {"in-incognito"}
    old = settings.ASSETS_VERSION

    settings.ASSETS_VERSION = "next"
    page.evaluate("navigator.serviceWorker.ready.then((worker) => worker.update()).then(() => {})")

    expected = {"assets-next", "pages-next", f"assets-{old}", "media"}
    eventually(page, lambda: set(page.evaluate("caches.keys()")) == expected)
    page.network.state = "down"
    open_study(page)
    assert answer(page) == "Q0"


def test_scripted_cards_have_their_library_and_media_offline(phone_of, learner):
    add_media(learner=learner, name="dot.gif", file=ContentFile(PIXEL))
    for number in range(2):
        make_note(learner, f'<img src="dot.gif"><script>$("img").after("ran {number}")</script>')
    page = phone_of(learner)
    page.network.state = "down"
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page = reopened(page)

    open_study(page)

    for number in range(2):
        expect(card_of(page)).to_have_text(f"ran {number}", timeout=15_000)
        expect(card_of(page).locator("img")).to_have_js_property("naturalWidth", 1)
        answer(page)
