"""The study page on a slow phone: how soon a tap is painted, and how much has to be loaded."""

import shutil
import time
from collections.abc import Iterator

from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import Bench, Row, Site, p95

CARDS = 60
CPU_SLOWDOWN = 4
DELAY_MS = 400
# Time to read a side.
READING_MS = 600

# From the touch's own timestamp to the end of the first frame drawn with the card's new text.
_WATCH_TAPS = """() => {
  const frame = document.querySelector("#card iframe:not([inert])");
  const shown = () => frame.contentDocument.getElementById("qa").firstChild;
  window.painted = [];
  addEventListener("click", ({ timeStamp }) => {
    const before = shown();
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => painted.push(performance.now() - timeStamp);
    const look = () => (shown() === before ? requestAnimationFrame(look) : port2.postMessage(0));
    requestAnimationFrame(look);
  }, true);
}"""
_KILOBYTES = """() => {
  const loaded = performance.getEntriesByType("resource");
  const files = loaded.filter(({ name }) => /[.](js|css)$|frames/.test(name));
  return files.reduce((sum, file) => sum + file.encodedBodySize, 0) / 1000;
}"""


def run(bench: Bench) -> Iterator[Row]:
    with bench.site() as site, sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        flags = ["--disable-gpu", "--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=path, args=flags)
        page = browser.new_page(
            viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True
        )
        page.context.add_cookies(
            [{"name": "cairn_session", "value": site.session, "url": site.url}]
        )
        yield from _measure(page, site)


def _measure(page: Page, site: Site) -> Iterator[Row]:
    page.goto(f"{site.url}/study/")
    page.wait_for_selector("#flip[aria-disabled=false]")
    yield Row("Study page: script and CSS, compressed", page.evaluate(_KILOBYTES), "KB", "< 60 KB")

    tools = page.context.new_cdp_session(page)
    tools.send("Emulation.setCPUThrottlingRate", {"rate": CPU_SLOWDOWN})
    network = {"latency": DELAY_MS, "downloadThroughput": -1, "uploadThroughput": -1}
    tools.send("Network.enable")
    tools.send("Network.emulateNetworkConditions", {"offline": False, **network})
    page.evaluate(_WATCH_TAPS)
    for button in ["#flip", "#grade-3"] * CARDS:
        time.sleep(READING_MS / 1000)
        page.tap(button)
    time.sleep(READING_MS / 1000)
    painted = page.evaluate("painted")
    slow = f"{CPU_SLOWDOWN}× slower CPU, {DELAY_MS} ms network"
    yield Row(f"Flip painted, p95 ({slow})", p95(painted[::2]), "ms", "≤ 50 ms")
    yield Row(f"Next card painted, p95 ({slow})", p95(painted[1::2]), "ms", "≤ 50 ms")
