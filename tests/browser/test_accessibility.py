"""axe-core on every page, in both themes. Pages added later are found by themselves."""

from importlib.resources import files

import pytest
from django.contrib import admin
from playwright.sync_api import expect

from flashcards import jobs
from tests.belongings import address, furnish, routes
from tests.browser.studying import EASY, answer, open_study, wait_for_state
from tests.factories import make_cards

AXE = files("axe_playwright_python").joinpath("axe.min.js").read_text("utf-8")
WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
# What is inside a card's frame is its author's.
AUDIT = """async (options) => {
  const changing = () => document.getAnimations().filter((each) => each instanceof CSSTransition);
  while (changing().length) changing().forEach((transition) => transition.finish());
  const always = { iframes: false, preload: false, resultTypes: ["violations"] };
  const { violations } = await axe.run({ ...options, ...always });
  return violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id} at ${target}`));
}"""
NARROWEST = {"width": 320, "height": 640}


def faults_of(page, name):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE)
    faults = page.evaluate(AUDIT, {"runOnly": WCAG})
    # Only colours differ between the themes.
    page.emulate_media(color_scheme="dark")
    dark = page.evaluate(AUDIT, {"runOnly": ["color-contrast", "link-in-text-block"]})
    page.emulate_media(color_scheme="light")
    faults += [f"{fault} in the dark" for fault in dark]
    if page.evaluate("document.documentElement.scrollWidth") > NARROWEST["width"]:
        faults.append("scrolls sideways")
    return [f"{name}: {fault}" for fault in faults]


def is_page(response):
    if response.status_code != 200 or response.streaming:
        return False
    return b'name="cairn"' in response.content


def is_ours(template):
    return (template.name or "").startswith("admin/flashcards/")


def faults_at(page, urls):
    faults = []
    for url in urls:
        page.goto(url)
        expect(page.locator(".htmx-request, [hx-trigger=load]")).to_have_count(0)
        faults += faults_of(page, url)
    return faults


@pytest.fixture
def narrow_phone(device_of):
    options = {"viewport": NARROWEST, "reduced_motion": "reduce", "service_workers": "block"}
    return lambda learner: device_of(learner, **options)


def test_the_audit_finds_a_fault_in_either_theme(narrow_phone, learner):
    page = narrow_phone(learner)
    page.goto("/settings/")
    page.locator("h1").evaluate("(title) => (title.style.color = '#111')")
    page.locator(".brand img").evaluate("(logo) => logo.removeAttribute('alt')")

    assert faults_of(page, "planted") == [
        "planted: image-alt at img",
        "planted: color-contrast at h1 in the dark",
    ]


def test_every_page(narrow_phone, site_admin, client):
    arguments = furnish(site_admin)
    jobs.run_waiting()
    client.force_login(site_admin.user)
    urls = [address(pattern, arguments) for _name, pattern in routes()]
    pages = [url for url in dict.fromkeys(urls) if is_page(client.get(url))]
    assert {"/", "/study/", "/settings/", "/account/login/"} <= set(pages)

    assert faults_at(narrow_phone(site_admin), pages) == []


def test_the_admin_pages_that_are_cairns_own(narrow_phone, site_admin, client):
    furnish(site_admin)
    jobs.run_waiting()
    client.force_login(site_admin.user)
    urls = [f"/admin/{pattern}" for _name, pattern in routes(admin.site.get_urls())]
    replies = {url: client.get(url) for url in urls if "<" not in url}
    pages = [url for url, reply in replies.items() if any(map(is_ours, reply.templates))]
    assert pages

    assert faults_at(narrow_phone(site_admin), pages) == []


def test_every_state_of_the_study_page(narrow_phone, learner):
    make_cards(learner, 1)
    page = narrow_phone(learner)
    open_study(page)
    faults = []
    for key, name in ("m", "menu"), ("?", "shortcuts"), ("a", "jotting"), ("e", "editor"):
        page.keyboard.press(key)
        expect(page.get_by_role("dialog")).to_be_visible()
        faults += faults_of(page, name)
        page.keyboard.press("Escape")
        expect(page.locator("#study")).to_be_focused()
    page.tap("#flip")
    expect(page.locator("#grade-3")).to_be_enabled()
    faults += faults_of(page, "answer")
    page.tap("#grade-1")
    answer(page, EASY)
    wait_for_state(page, "over")
    faults += faults_of(page, "summary")

    assert faults == []
