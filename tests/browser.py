"""Real Chromium, for pages on disk. Console errors and requests are recorded."""

import io
import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

NODE_MODULES = Path(__file__).parents[1] / "node_modules"
THREES = ("three-oldest", "three")
_FLAGS = [
    *("--use-angle=gl-egl", "--ignore-gpu-blocklist", "--enable-gpu"),
    *("--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
_PATIENCE_MS = 180_000


def installed(three):
    if not (NODE_MODULES / three).is_dir():
        pytest.skip("three.js is not installed; run `npm install`")
    return NODE_MODULES / three


@contextmanager
def chromium():
    api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("chromium is not on PATH")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_FLAGS)
        yield browser
        browser.close()


class Tab:
    """`answer` may give a file for an address. Nothing else on the network is ever reached."""

    def __init__(self, browser, path, size=(480, 320), answer=lambda url: None, **options):
        self.problems, self.asked = [], []
        self._answer = answer
        options = {"reduced_motion": "reduce"} | options
        self.page = page = browser.new_page(viewport={"width": size[0], "height": size[1]}, **options)
        page.set_default_timeout(_PATIENCE_MS)
        page.route(lambda url: url.startswith("http"), self._intercept)
        page.on("console", self._note)
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("requestfailed", lambda request: self.problems.append(f"failed: {request.url[:200]}"))
        page.goto(Path(path).as_uri())

    def _note(self, message):
        # The driver's hints on speed follow from taking screenshots.
        if message.type in ("error", "warning") and "Performance" not in message.text:
            self.problems.append(message.text)

    def _intercept(self, route):
        self.asked.append(route.request.url)
        if file := self._answer(route.request.url):
            route.fulfill(path=file, headers={"Access-Control-Allow-Origin": "*"})
        else:
            route.abort()

    def settle(self):
        self.page.wait_for_selector("canvas[aria-busy=false], #status:has-text('cannot')")
        assert not self.problems, self.problems

    def picture(self, controls=False):
        self.settle()
        style = "" if controls else "body > :not(canvas) { visibility: hidden }"
        return np.asarray(Image.open(io.BytesIO(self.page.screenshot(style=style))).convert("RGB"))

    def drag(self, start, end, button="left"):
        self.page.mouse.move(*start)
        self.page.mouse.down(button=button)
        self.page.mouse.move(*end, steps=2)
        self.page.mouse.up(button=button)


def psnr(a, b):
    return 10 * np.log10(255**2 / max(np.mean((a.astype(float) - b) ** 2), 1e-9))
