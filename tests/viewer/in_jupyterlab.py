"""The widget in a real JupyterLab. It is slow, so only `sh scripts/test-drivers.sh notebook` runs it."""

import io
import json
import os
import re
import secrets
import subprocess
import sys

import numpy as np
import pytest
from browser import open_window, psnr
from PIL import Image

CELLS = [
    "import asyncio, hexterra as ht\n"
    "(widget := ht.view('scene/valley.toml', size=(320, 180), supersample=1))",
    "print('tasks', sum('Widget._tick' in repr(task) for task in asyncio.all_tasks()))",
    "widget.show = 'normals'",
]
_OFFLINE = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


@pytest.fixture
def notebook_url(valley, tmp_path):
    cells = [{"cell_type": "code", "source": text, "metadata": {}, "outputs": []} for text in CELLS]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    notebook = {"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}
    (tmp_path / "view.ipynb").write_text(json.dumps(notebook))
    token = secrets.token_hex()
    folders = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        *_OFFLINE,
    ]
    variables = os.environ | folders | {"JUPYTER_TOKEN": token}
    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as server:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+/lab", line) for line in server.stderr)
            yield f"{next(filter(None, found))[0]}/tree/view.ipynb?token={token}"
        finally:
            server.terminate()


def test_drags_keys_touch_a_reload_and_running_the_cell_again(notebook_url):
    with open_window() as window:
        page = window.new_page()
        page.goto(notebook_url)
        picture = page.locator("img.renderview-view")

        def run(cell):
            page.locator(".jp-Cell .cm-content").nth(cell).click()
            page.keyboard.press("Control+Enter")

        def shown():
            """The picture, once the browser holds the lossless one that ends each change."""
            page.wait_for_function(
                "async () => { const image = document.querySelector('img.renderview-view');"
                "return image?.naturalWidth == 320"
                " && (await (await fetch(image.src)).blob()).type == 'image/png' }"
            )
            return np.asarray(Image.open(io.BytesIO(picture.screenshot())).convert("RGB"))

        def wait_for(condition):
            for _ in range(100):
                if condition(latest := shown()):
                    return latest
                page.wait_for_timeout(200)
            pytest.fail("The picture did not come.")

        def is_changed_by(act):
            before = shown()
            act()
            wait_for(lambda latest: psnr(latest, before) < 30)
            page.wait_for_timeout(1000)

        page.get_by_text("| Idle").wait_for()
        run(0)
        wait_for(lambda latest: latest.std() > 20)
        box = picture.bounding_box()
        x, y = box["x"] + 160, box["y"] + 100

        def drag():
            page.mouse.move(x, y)
            page.mouse.down()
            page.mouse.move(x + 40, y, steps=3)
            page.wait_for_timeout(100)
            page.mouse.up()

        def swipe():
            touch = window.new_cdp_session(page)
            for kind, places in (("touchStart", [x]), ("touchMove", [x - 40]), ("touchEnd", [])):
                points = [{"x": place, "y": y} for place in places]
                touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
                page.wait_for_timeout(100)

        is_changed_by(drag)
        is_changed_by(lambda: page.mouse.wheel(0, -200))
        is_changed_by(lambda: page.keyboard.press("s", delay=500))
        is_changed_by(swipe)
        is_changed_by(lambda: run(2))

        before = shown()
        page.keyboard.press("Control+s")
        page.locator(".jp-mod-dirty").wait_for(state="detached")
        page.reload()
        wait_for(lambda latest: psnr(latest, before) > 40)

        run(0)
        wait_for(lambda latest: psnr(latest, before) < 20 and latest.std() > 20)
        run(1)
        assert page.get_by_text(re.compile(r"^tasks \d")).text_content().strip() == "tasks 1"
