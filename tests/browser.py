"""A real browser, for pages on disk. Console errors and requests are recorded.

HEXTERRA_TEST_BROWSER chooses it: Chromium on `llvmpipe`, which is the default and the quickest, Chromium on
`swiftshader`, or `firefox`, which needs a display.
"""

import io
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

NODE_MODULES = Path(__file__).parents[1] / "node_modules"
THREES = ("three-oldest", "three")
BROWSER = os.environ.get("HEXTERRA_TEST_BROWSER", "llvmpipe")
_DRIVER_FLAGS = {
    "llvmpipe": ["--use-angle=gl-egl", "--ignore-gpu-blocklist", "--enable-gpu"],
    "swiftshader": ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
}
_QUIET_FLAGS = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
_PATIENCE_MS = 120_000


def installed(three):
    if not (NODE_MODULES / three).is_dir():
        pytest.skip("three.js is not installed; run `npm install`")
    return NODE_MODULES / three


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not on PATH")


@contextmanager
def open_window(kind=BROWSER):
    """One window, which tabs share: each new window takes Chromium a second."""
    api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    with api.sync_playwright() as playwright:
        if kind == "firefox":
            browser = playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=_program("firefox-esr", "firefox"),
                headless=False,
                firefox_user_prefs={"ui.prefersReducedMotion": 1, "webgl.force-enabled": True},
            )
            window = browser.new_context()
        else:
            program = _program("chromium", "chromium-browser", "google-chrome")
            browser = playwright.chromium.launch(
                executable_path=program, args=_QUIET_FLAGS + _DRIVER_FLAGS[kind]
            )
            window = browser.new_context(reduced_motion="reduce")
        window.set_default_timeout(_PATIENCE_MS)
        yield window
        browser.close()


class Tab:
    """`answer` may give a file for an address. Nothing else on the network is ever reached."""

    def __init__(self, window, size=(480, 320), answer=lambda url: None):
        self.problems, self.asked = [], []
        self.answer = answer
        self.page = page = window.new_page()
        self.resize(size)
        page.route(lambda url: url.startswith("http"), self._intercept)
        page.on("console", self._note)
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("requestfailed", lambda request: self.problems.append(f"failed: {request.url[:200]}"))

    def open(self, path):
        self.problems.clear()
        self.asked.clear()
        self.page.goto(Path(path).as_uri())
        return self

    def resize(self, size):
        self.page.set_viewport_size({"width": size[0], "height": size[1]})

    def _note(self, message):
        # The driver's hints on speed follow from taking screenshots.
        if message.type in ("error", "warning") and "Performance" not in message.text:
            self.problems.append(message.text)

    def _intercept(self, route):
        self.asked.append(route.request.url)
        if file := self.answer(route.request.url):
            route.fulfill(path=file, headers={"Access-Control-Allow-Origin": "*"})
        else:
            route.abort()

    def settle(self):
        self.page.wait_for_function(
            "document.querySelector('canvas').ariaBusy == 'false'"
            " || /cannot/.test(document.querySelector('#status').textContent)",
            polling=30,
        )
        assert not self.problems, self.problems

    def picture(self, controls=False):
        self.settle()
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        style = "" if controls else "body > :not(canvas) { visibility: hidden }"
        return np.asarray(Image.open(io.BytesIO(self.page.screenshot(style=style))).convert("RGB"))

    def double_click(self, x, y):
        if BROWSER == "firefox":  # Its remote protocol gives two single clicks.
            self.page.dispatch_event("canvas", "dblclick", {"clientX": x, "clientY": y})
        else:
            self.page.mouse.dblclick(x, y)

    def drag(self, start, end, button="left"):
        self.page.mouse.move(*start)
        self.page.mouse.down(button=button)
        self.page.mouse.move(*end, steps=2)
        self.page.mouse.up(button=button)


def psnr(a, b):
    return 10 * np.log10(255**2 / max(np.mean((a.astype(float) - b) ** 2), 1e-9))


def worst_block(a, b, side=8):
    """The largest difference in the mean colour of any block. It shows a small thing that is left out."""
    first, second = (np.asarray(Image.fromarray(each).reduce(side), int) for each in (a, b))
    return np.abs(first - second).max()
