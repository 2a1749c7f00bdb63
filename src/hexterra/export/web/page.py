"""One HTML file that holds a page's scripts, shaders and data."""

import html
import json
import re
from collections.abc import Iterable
from pathlib import Path
from string import Template
from typing import Any

from hexterra.errors import InputError
from hexterra.export.web.module import module_source, template
from hexterra.export.web.packing import packed_bytes
from hexterra.export.web.writing import output_file, write_text
from hexterra.files.atomic import StrPath
from hexterra.files.paths import as_path

THREE_VERSION = "0.188.0"
OLDEST_THREE = 170
_CDN = f"https://cdn.jsdelivr.net/npm/three@{THREE_VERSION}/"
_THREE_FILES = {"three": "build/three.module.js", "orbit-controls": "examples/jsm/controls/OrbitControls.js"}


def page_path(path: StrPath) -> Path:
    """The .html file that `path` names, or index.html in that folder, if it can be written."""
    return output_file(path, "index.html", (".html", ".htm"))


def three_sources(folder: StrPath | None) -> dict[str, str]:
    """The modules of an installed three.js, by the names that pages import. Empty without a folder."""
    if folder is None:
        return {}
    given = as_path(folder)
    roots = given, given / "three", given / "node_modules" / "three"
    root = next((root for root in roots if (root / _THREE_FILES["three"]).is_file()), given)
    try:
        sources = {name: (root / file).read_text(encoding="utf-8") for name, file in _THREE_FILES.items()}
        if "./three.core.js" in sources["three"]:
            sources["three"] = sources["three"].replace("./three.core.js", "three-core")
            sources["three-core"] = (root / "build/three.core.js").read_text(encoding="utf-8")
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"{folder} does not hold a whole three.js ({error}). "
            "Run `npm install three`, and give node_modules/three."
        ) from error
    found = re.search(r"REVISION = '(\d+)", sources.get("three-core", sources["three"]))
    if found is None or int(found[1]) < OLDEST_THREE:
        raise InputError(f"{folder} is not three.js 0.{OLDEST_THREE} or later. Run `npm install three`.")
    return sources


def write_page(
    path: Path,
    kind: str,
    title: str,
    data: dict[str, Any],
    three: dict[str, str],
    inputs: Iterable[Path] = (),
) -> None:
    """Write the page whose script and controls are templates/`kind`.js and .html."""
    scripts = {
        name: template(f"{name}.js") for name in ("unpack", "stage", "orbit", "ground", "posts", "figure")
    }
    modules = three | scripts | {"hex-tiling": module_source(), "page": template(f"{kind}.js")}
    contents = {
        "imports": {} if three else {name: _CDN + file for name, file in _THREE_FILES.items()},
        "modules": {name: packed_bytes(text.encode()) for name, text in modules.items()},
        "data": data,
    }
    text = Template(template("page.html")).substitute(
        title=html.escape(title),
        style=template("page.css"),
        controls=template(f"{kind}.html"),
        contents=json.dumps(contents, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c"),
        start=template("start.js"),
    )
    write_text(path, text, inputs)
