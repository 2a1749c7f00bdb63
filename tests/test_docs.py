"""The manual's examples run, on small stand-ins for the files that they name, and its links resolve."""

import inspect
import json
import re
import shlex
import shutil
import tomllib
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest
from elevation_files import north_up, write
from PIL import Image
from routes import gpx
from textures import noise

import hexterra as ht
from hexterra.cli.main import COMMANDS, load_command
from hexterra.terrain.generation import landscape

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SIZE = (48, 32)
# These need a display, the network or a cluster, so they are only parsed.
NOT_RUN = {"view", "fetch", "--scheduler"}
SMALL_OPTIONS = {
    "render": "--size 48x32",
    "fly": "--size 48x32 --frames 2",
    "dataset": "--size 48x32 --views 2",
    "compare": "--size 48x32 --frames 1",
    "bake": "--size 32",
    "mesh": "--texture-size 16",
    "generate": "--posts 33",
    "export": "--max-objects 0",
}
SMALL_ARGUMENTS = {
    "render": {"size": SIZE},
    "Renderer": {"size": SIZE},
    "view": {"size": SIZE, "notebook": True},
    "fly": {"size": SIZE, "frames": 2, "seconds": None},
    "dataset": {"size": SIZE, "views": 2},
    "compare": {"size": SIZE, "frames": 1},
    "bake": {"size": 32},
    "export_mesh": {"texture_size": 16},
    "generate": {"posts": 33},
}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand-ins")
    for name in ("dem", "tiles", "textures", "downloads"):
        (folder / name).mkdir()
    shutil.copytree(ROOT / "examples", folder / "examples")
    heights = np.float32(1000 + 7000 * np.exp(-(np.hypot(*np.mgrid[-16:17, -16:17]) ** 2) / 40))
    place = north_up(86.76, 28.153, 0.01), "EPSG:4326"
    for name in ("everest.tif", "valley.tif", "alps.tif", "dem/valley.tif", "tiles/a.tif", "Iceland.nc"):
        write(folder / name, heights, *place)
    grey = noise((16, 16))
    write(folder / "landsat.tif", np.stack([noise(heights.shape)] * 3), *place)
    write(folder / "flood.tif", np.float32(np.where(heights < 1500, 1500, np.nan)), *place)
    write(folder / "landcover.tif", np.uint8(70 * (heights > 5000)), *place)
    for name in ("alps", "paths", "scan", "cow", "hide"):
        Image.fromarray(grey).save(folder / f"{name}.png")
    for name in ("splat.png", "photo.jpg", "downloads/mud_diff_4k.jpg"):
        Image.fromarray(grey).convert("RGB").save(folder / name)
    for name in ("Rock030_1K-JPG", "Bricks085_1K-JPG", "textures/Rock030_1K-JPG"):
        ht.Material(grey, height=grey).save(folder / name)
    shutil.make_archive(folder / "Rock030_1K-JPG", "zip", folder / "Rock030_1K-JPG")
    corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nvt 1 0\nvt 0 1\nvt 1 1\n"
    for name in ("model.obj", "cow.obj", "suzanne.obj"):
        (folder / name).write_text(corners + "f 1/1 3/3 2/2\nf 1/1 2/2 4/4\nf 1/1 4/4 3/3\nf 2/2 3/3 4/4\n")
    ht.icosahedron().export(folder / "model.glb")
    (folder / "climb.gpx").write_text(gpx([(86.85, 28.0), (86.9, 27.98), (86.925, 27.988)]))
    (folder / "valley.toml").write_text('format = 1\n[terrain]\nsource = "valley.tif"\n')
    poses = [{"transform_matrix": (np.eye(4) + 9000 * np.eye(4, k=1) * [0, 0, 0, 1]).tolist()}] * 2
    (folder / "transforms.json").write_text(json.dumps({"camera_angle_x": 1, "frames": poses}))
    return folder


@pytest.fixture
def names(stand_ins, tmp_path, monkeypatch):
    """What examples take as given. They run among the stand-ins, and the library draws small."""
    shutil.copytree(stand_ins, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    for name, small in SMALL_ARGUMENTS.items():
        monkeypatch.setitem(vars(ht), name, with_arguments(getattr(ht, name), small))
    terrain = ht.Terrain.open("everest.tif")
    monkeypatch.setattr(landscape, "generate", with_arguments(landscape.generate, {"posts": 33}))
    first, last = (ht.Camera((x, -9000, 9000), (0, 0, 7000)) for x in (0, 5000))
    return {
        **{"ht": ht, "np": np, "json": json, "terrain": terrain, "scene": ht.Scene(terrain)},
        **{"heights": terrain.heights, "color": noise((16, 16)), "height": noise((16, 16))},
        **{"camera": first, "other_camera": last, "first": first, "last": last},
        **dict(zip(("K", "rvec", "tvec"), first.to_opencv((640, 480)), strict=True)),
        **dict.fromkeys(("k1", "k2", "k3", "k4", "p1", "p2"), 0.01),
        **{name: ht.Material.builtin(name) for name in ("sand", "rock", "snow")},
    }


def with_arguments(function, small):
    def call(*arguments, **keywords):
        bound = inspect.signature(function).bind(*arguments, **keywords)
        bound.arguments.update(small)
        return function(*bound.args, **bound.kwargs)

    return call


def run_shell(text):
    for line in text.replace("\\\n", " ").splitlines():
        if not line.startswith("hexterra "):
            continue
        _, name, *words = shlex.split(line, comments=True)
        command = load_command(name)
        command.make_context(name, list(words))
        if NOT_RUN.isdisjoint([name, *words]):
            small = re.sub(r"--seconds \S+", "", shlex.join(words)) + " " + SMALL_OPTIONS.get(name, "")
            assert not command.main(shlex.split(small), standalone_mode=False)


def run_scene_file(text):
    """A first line such as `# figure.toml` names the file for the examples that follow."""
    path = Path(named[1] if (named := re.match(r"# (\S+\.toml)\n", text)) else "example.toml")
    is_whole = "format" in tomllib.loads(text)
    path.write_text(text if is_whole else f'format = 1\n{text}\n[terrain]\nsource = "everest.tif"', "utf-8")
    assert np.isfinite(ht.render(path).depth).any()


@each_page
def test_examples_run(page, names):
    run_examples(page.read_text("utf-8"), names)


def outdated_pages():
    """The pages of the released manual whose examples are no longer today's, which are run already."""
    today = [BLOCK.findall(page.read_text("utf-8")) for page in PAGES]
    sections = re.split(r"^## (.*)\n", (ROOT / "tests/manual-0.1.md").read_text("utf-8"), flags=re.MULTILINE)
    for name, text in zip(sections[1::2], sections[2::2], strict=True):
        if BLOCK.findall(text) not in today:
            yield pytest.param(text, id=name)


@pytest.mark.parametrize("text", list(outdated_pages()))
def test_the_examples_of_version_0_1_still_run(text, names):
    run_examples(text, names)


def test_the_flags_and_arguments_of_version_0_1_remain():
    old = tomllib.loads((ROOT / "tests/names-0.1.toml").read_text("utf-8"))
    lost = set()
    for name, flags in old["flags"].items():
        today = {flag for each in load_command(name).params for flag in each.opts + each.secondary_opts}
        lost |= {f"{name} {flag}" for flag in flags.split() if flag not in today}
    for name, arguments in old["arguments"].items():
        by_position, _, by_name = (part.split() for part in arguments.partition("*"))
        signature = inspect.signature(attrgetter(name)(ht))
        assert list(signature.bind(*by_position, **dict.fromkeys(by_name)).arguments)[: len(by_position)] == (
            by_position
        )
    assert lost == {"info --exaggeration", "info --fill-voids"}  # They had no effect, as the changelog says.


@pytest.mark.filterwarnings("ignore:.* is unused")
def test_the_scene_keys_of_version_0_1_remain(names):
    scene = ht.Scene.open(shutil.copy(ROOT / "tests/scene-0.1.toml", "old.toml"))
    assert (len(scene.layers), len(scene.models), len(scene.cameras), len(scene.keyframes)) == (4, 1, 2, 2)
    assert scene.layers[0].material.tiling == ht.Tiling(0, 5, 0.3, False, (2, 3))
    assert scene.cameras["placed"].roll == 5 and scene.track.width == 2


def run_examples(page, names):
    for language, text in BLOCK.findall(page):
        assert language in ("python", "sh", "toml", "js", "console", "text", "mermaid"), (
            f"Name the language of: {text}"
        )
        if language == "python":
            exec(compile(text, "the example", "exec"), names)
        elif language == "sh":
            run_shell(text)
        elif language == "toml":
            run_scene_file(text)


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_resolve():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert not broken, "\n".join(broken)


def test_the_reference_has_every_name_and_command():
    python, commands = (prose(ROOT / "docs" / name) for name in ("python.md", "commands.md"))
    assert set(re.findall(r"`ht\.(\w+)", python)) == set(ht.__all__)
    assert set(re.findall(r"^\| \[`(\w+)`\]", commands, re.MULTILINE)) == set(COMMANDS)
