"""Both pages, opened from disk in a browser."""

import re
import shutil
from dataclasses import replace
from functools import partial

import geopandas
import numpy as np
import pytest
import shapely
from browser import BROWSER, Tab, installed, psnr, worst_block
from rasters import flat_color
from textures import correlation, noise

import hexterra as ht
from hexterra.export.web.page import THREE_VERSION

SIZE = (320, 200)
CAMERA = ht.Camera((300, -1500, 900), (0, 0, 150), 40)
AWKWARD = '</title></script><script>window.ran = 1</script> & $start "é" <!--'
EYE = "hexterra.camera.position.toArray()"


def _material(color, **options):
    return ht.Material(np.uint8(noise((32, 32))[..., None] * np.array(color) / 128), **options)


def _heights(shape=(41, 61)):
    """One peak, in the north-east."""
    rows, columns = np.mgrid[0 : 1 : shape[0] * 1j, 0 : 1 : shape[1] * 1j]
    return 20 + 400 * np.exp(-((rows - 0.35) ** 2 + (columns - 0.65) ** 2) * 22) + 30 * columns


@pytest.fixture(scope="module")
def scene():
    layers = [
        ht.Layer(_material((60, 110, 40), relief=0.5)),
        ht.Layer(_material((170, 165, 160)), height=(250, None)),
    ]
    terrain = ht.Terrain(_heights(), cell_size=(20, 25), exaggeration=1.2)
    return ht.Scene(terrain, layers, ht.Sun(100, 20), block=True, haze=5, cameras={AWKWARD: CAMERA})


@pytest.fixture(scope="module")
def spare_tab(window):
    return Tab(window, SIZE)


@pytest.fixture
def visit(spare_tab):
    """Opens a page. It gets that three.js from the CDN, or else must ask for nothing."""

    def visit(path, three=None):
        spare_tab.answer = partial(_from_folder, three)
        spare_tab.resize(SIZE)
        spare_tab.open(path).settle()
        assert three or not spare_tab.asked
        return spare_tab

    yield visit
    assert not spare_tab.problems


@pytest.fixture(scope="module")
def online_page(scene, tmp_path_factory):
    cameras = {**scene.cameras, **{f"Camera {number}": CAMERA for number in range(11)}}
    return ht.terrain_page(replace(scene, cameras=cameras), tmp_path_factory.mktemp("site"), title=AWKWARD)


def _from_folder(three, url):
    prefix = f"https://cdn.jsdelivr.net/npm/three@{THREE_VERSION}/"
    return three / url.removeprefix(prefix) if three and url.startswith(prefix) else None


@pytest.fixture(scope="module")
def roaming(window, online_page):
    tab = Tab(window, (200, 200), partial(_from_folder, installed("three"))).open(online_page)
    tab.settle()
    tab.page.add_style_tag(content="footer, header { visibility: hidden }")
    yield tab
    assert not tab.problems


@pytest.fixture
def tab(roaming):
    """The page that takes three.js from the CDN, back at its first view."""
    roaming.page.locator("button").first.dispatch_event("click")
    roaming.settle()
    return roaming


def _rendered(scene, camera=CAMERA):
    return ht.render(scene, camera, size=SIZE, supersample=1).color


def test_a_moved_page_shows_the_render_offline_with_the_oldest_three_js(visit, scene, tmp_path):
    written = ht.terrain_page(scene, tmp_path / "site", three=installed("three-oldest"))
    tab = visit(shutil.move(written, tmp_path / "à new name #1.html"))
    picture, rendered = tab.picture(), _rendered(scene)
    assert psnr(picture, rendered) > 33
    assert worst_block(picture, rendered) < 20
    tab.drag((150, 60), (220, 60))
    assert psnr(tab.picture(), picture) < 25


def test_holes_water_a_drape_and_a_mask_on_a_coarser_level(visit, scene, tmp_path):
    heights = _heights((82, 122))
    heights[24:34, 74:86] = np.nan
    drape, mask = np.zeros((16, 16, 4), np.uint8), np.zeros((16, 16))
    drape[6:12, 7:10], mask[6:, 12:] = (200, 30, 30, 255), 1
    scene = replace(
        scene,
        terrain=ht.Terrain(heights, cell_size=(10, 12.5)),
        layers=[*scene.layers, ht.Layer(_material((190, 170, 20)), mask=mask)],
        drape=drape,
        water=45,
        cameras={"High": CAMERA, "Low": (low := ht.Camera((0, -17_000, 47), (0, 0, 200), 2))},
    )
    tab = visit(ht.terrain_page(scene, tmp_path, three=installed("three"), posts=60))
    picture, rendered = tab.picture(), _rendered(scene)
    assert psnr(picture, rendered) > 32
    assert worst_block(picture, rendered) < 60  # The shallows are opaque.

    # From low and far off, one depth buffer would let the hole's walls show through the hill.
    tab.page.get_by_text("Low").click()
    assert psnr(tab.picture(), _rendered(scene, low)) > 29


def test_a_figure_shows_its_data_and_keeps_its_text_as_text(visit, scene, tmp_path):
    places = [(0, -300), (180, 150), (300, 480)]  # The last is behind the peak.
    names = geopandas.GeoDataFrame({"name": [AWKWARD, "Peak", "Hidden"]}, geometry=shapely.points(places))
    overlays = [
        ht.Raster(_heights()[::4, ::4], label=AWKWARD),
        ht.Vector(shapely.Point(-300, -200).buffer(150), fill="red", color="white", width=3),
        ht.Contours(50, width=1.5),
        ht.Vector(names, width=0),
    ]
    track = ht.Track([(-500, -450), (500, -300)])
    scene = replace(scene, overlays=overlays, track=track, credit=AWKWARD, cameras={})
    page = ht.terrain_page(scene, tmp_path, camera=CAMERA, three=installed("three"))
    tab = visit(page)
    picture, overlays[3] = tab.picture(), ht.Vector(names, width=0, label=False)
    rendered = ht.render(
        replace(scene, overlays=overlays, credit=None), CAMERA, size=SIZE, legend=False
    ).color
    assert psnr(picture, rendered) > 32
    assert worst_block(picture, rendered) < 20
    on_contour = np.s_[140:170, 160:270]  # The lowest one, which crosses gentle ground.
    assert psnr(picture[on_contour], rendered[on_contour]) > 35
    tab.resize((600, 380))
    tab.page.locator("#labels .shown").nth(1).wait_for()
    long, short = sorted(tab.page.locator("#labels .shown").all_text_contents())
    assert short == "Peak" and len(long) > 30 and AWKWARD.startswith(long.removesuffix("…"))
    assert tab.page.text_content("figcaption") == AWKWARD and AWKWARD in tab.page.text_content("aside p")
    assert tab.page.evaluate("window.ran") is None


def test_contours_and_colours_follow_the_heights_and_not_a_coarse_mesh(visit, tmp_path):
    bumps = 9 * np.sin(np.arange(61) / 2) * np.cos(np.arange(41) / 2)[:, None]
    terrain = ht.Terrain(_heights() / 8 + bumps, cell_size=(20, 25))
    scene = ht.Scene(terrain, colormap="turbo", overlays=[ht.Contours(10)], block=True, shadows=False)
    camera = ht.Camera((0, -1, 2500), (0, 0, 30), 12)
    page = ht.terrain_page(scene, tmp_path, camera=camera, max_triangles=20, three=installed("three"))
    assert psnr(visit(page).picture(), ht.render(scene, camera, size=SIZE, legend=False).color) > 27


@pytest.mark.parametrize("relief", [1, 0.05])
def test_the_shading_follows_the_heights_and_not_a_coarse_mesh(visit, tmp_path, relief):
    heights = 3000 + relief * (
        _heights() / 8 + 9 * np.sin(np.arange(61) / 2) * np.cos(np.arange(41) / 2)[:, None]
    )
    heights[18:21, 28:32] = np.nan
    terrain = ht.Terrain(heights, cell_size=(20, 25), exaggeration=1.5)
    scene = ht.Scene(
        terrain, [ht.Layer(flat_color((170, 170, 170)))], ht.Sun(130, 12), shadows=False, detail=0
    )
    camera = ht.Camera((0, -1, 9000), (0, 0, 4500), 8)
    page = ht.terrain_page(scene, tmp_path, camera=camera, max_triangles=200, three=installed("three"))
    is_ground = np.ones(SIZE[::-1], bool)
    is_ground[72:112, 137:177] = False  # A page draws no floor in a hole.
    assert psnr(visit(page).picture()[is_ground], _rendered(scene, camera)[is_ground]) > 48


def test_a_translucent_line_is_painted_once(visit, scene, tmp_path):
    wavy = shapely.LineString([(x, -300 + 40 * np.sin(x / 30)) for x in range(-500, 500, 4)])
    scene = replace(scene, overlays=[ht.Vector(wavy, color="red", opacity=0.3, width=6)], cameras={})
    picture = visit(ht.terrain_page(scene, tmp_path, camera=CAMERA, three=installed("three"))).picture()
    assert worst_block(picture, ht.render(scene, CAMERA, size=SIZE, legend=False).color) < 20


@pytest.mark.parametrize("target", [(50_000, 0, 900), (-290, -400, 900)])
def test_the_eye_stays_where_it_was_put_whatever_it_looks_at(visit, scene, tmp_path, target):
    camera = ht.Camera((-300, -400, 200), target)
    tab = visit(ht.terrain_page(scene, tmp_path, camera=camera, three=installed("three")))
    assert tab.page.evaluate(EYE) == pytest.approx(camera.eye, abs=0.5)


def test_the_ground_at_eye_level_is_hex_tiled_as_in_the_render(visit, tmp_path):
    """Far from the origin, on a plane, and near a vertex, since some drivers clip long edges coarsely."""
    material = ht.Material(noise(deviation=0.2), height=noise(grain=4, seed=1))
    scene = ht.Scene(ht.Terrain(np.zeros((3, 3)), cell_size=50_000), [ht.Layer(material)])
    camera = ht.Camera((49_980, -49_985, 2), (49_981, -49_983, 0))
    picture = visit(ht.terrain_page(scene, tmp_path, camera=camera, three=installed("three"))).picture()
    assert correlation(picture[..., 1], _rendered(scene, camera)[..., 1]) > 0.95


def test_the_pinned_three_js_is_all_that_is_fetched(tab):
    assert f'"version": "{THREE_VERSION}"' in (installed("three") / "package.json").read_text()
    assert sorted(url.rpartition("/")[2] for url in tab.asked) == [
        "OrbitControls.js",
        "three.core.js",
        "three.module.js",
    ]


def test_a_page_that_cannot_reach_three_js_says_so(spare_tab, online_page):
    spare_tab.answer = lambda url: None
    spare_tab.open(online_page).page.get_by_text("three.js did not load").wait_for()


def test_a_browser_without_webgl_is_told_so(window, online_page):
    tab = Tab(window, answer=partial(_from_folder, installed("three")))
    tab.page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    tab.open(online_page).page.get_by_text("It needs WebGL 2").wait_for()
    tab.page.close()


def test_a_pages_shaders_have_no_loop_that_swiftshader_runs_wrongly(online_page):
    text = online_page.read_text()
    assert "is_first_pass" in text and not re.search(r"\bdo\s*\{", text)


def test_titles_and_names_stay_text(tab):
    assert tab.page.title() == tab.page.text_content("h1") == tab.page.text_content("button") == AWKWARD
    assert tab.page.evaluate("window.ran") is None


def test_a_key_the_wheel_a_double_click_and_a_right_drag_move_the_eye(tab):
    eyes = [tab.page.evaluate(EYE)]
    assert eyes[0] == pytest.approx(CAMERA.eye)
    tab.page.mouse.move(100, 100)
    assert tab.page.evaluate("document.activeElement.tagName") == "BODY"
    for act in (
        lambda: tab.page.keyboard.press("ArrowRight"),
        lambda: tab.page.mouse.wheel(0, -300),
        lambda: tab.double_click(100, 100),
        lambda: tab.drag((100, 100), (60, 100), "right"),
    ):
        act()
        tab.page.wait_for_function(f"before => String({EYE}) != String(before)", arg=eyes[-1])
        tab.settle()
        eyes.append(tab.page.evaluate(EYE))
    keyed, wheeled, clicked, dragged = np.diff(eyes, axis=0) @ CAMERA.axes.T
    assert wheeled[2] > 300 < clicked[2]
    assert dragged[0] > 10 * abs(dragged[2]) and keyed[0] > 10 * abs(keyed[2])


def test_zoomed_right_in_it_comes_to_rest_at_full_size(tab):
    tab.page.evaluate("""() => {
      const canvas = document.querySelector('canvas');
      for (let turn = 0; turn < 10; turn++) canvas.dispatchEvent(new WheelEvent('wheel', {deltaY: -1000}));
    }""")
    tab.settle()
    assert tab.page.evaluate("hexterra.controls.getDistance()") < 10
    assert tab.page.evaluate("document.querySelector('canvas').width") == 200


def test_on_a_phone_either_way_up_the_terrain_is_large_and_the_text_is_whole(tab):
    tab.page.get_by_text("Overview").dispatch_event("click")
    for size in (180, 320), (320, 180):
        tab.resize(size)
        tab.page.wait_for_function("width => document.querySelector('canvas').width == width", arg=size[0])
        blue = tab.picture()[..., 2].T
        assert np.ptp(np.nonzero((blue < 120).any(axis=1))) > 0.6 * size[0]
        assert tab.page.locator("nav").bounding_box()["height"] < 60
        assert tab.page.locator("h1").evaluate("title => title.scrollWidth <= title.clientWidth")
    tab.resize((200, 200))


@pytest.mark.skipif(BROWSER == "firefox", reason="Playwright has gestures only in Chromium")
def test_fingers_turn_and_pinch(tab):
    session = tab.page.context.new_cdp_session(tab.page)
    session.send("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 2})

    def gesture(*moments):
        before = np.array(tab.page.evaluate(EYE))
        for kind, places in zip(("touchStart", "touchMove", "touchEnd"), (*moments, ()), strict=True):
            points = [{"x": x, "y": 100, "id": finger} for finger, x in enumerate(places)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        tab.settle()
        return CAMERA.axes @ (tab.page.evaluate(EYE) - before)

    assert gesture([80, 120], [50, 150])[2] > 500
    assert gesture([120], [90])[0] > 100


def test_the_eye_never_goes_underground(tab, scene):
    places = np.random.default_rng(0).uniform(-0.5, 0.5, (4, 2)) * scene.terrain.size
    for x, y in places.tolist():
        tab.page.evaluate(f"hexterra.camera.position.set({x}, {y}, -50); hexterra.controls.update()")
        tab.settle()
        x, y, z = tab.page.evaluate(EYE)
        assert z > scene.terrain.height_at(x, y) + 0.5


def test_the_study_and_its_controls(visit, tmp_path, monkeypatch):
    monkeypatch.setattr("hexterra.export.web.compare_page._HILL_TEXELS", 100)
    courses = np.uint8(110 + 60 * np.sin(np.arange(64) * np.pi / 8)[:, None] + 0.1 * noise((64, 64)))
    maps = {"height": noise((64, 64)), "roughness": noise((64, 64), seed=1)}
    material = ht.Material(np.dstack([courses] * 3), **maps, tiling=ht.Tiling(rotation=0.5))
    page = ht.compare_page(material, tmp_path)
    with_oldest = visit(page, installed("three-oldest")).picture()
    tab = visit(page, installed("three"))
    assert tab.page.input_value("[name=rotation]") == "0.5"
    pictures = [tab.picture()]
    assert psnr(with_oldest, pictures[0]) > 30
    for name, value in (("rotation", "1"), ("exponent", "1"), ("contrast", "1"), ("keepVariance", None)):
        control = tab.page.locator(f"[name={name}]")
        control.fill(value) if value else control.dispatch_event("click")
        pictures.append(tab.picture())
        changed = (pictures[-1] != pictures[-2]).any(axis=2)
        assert not changed[:, :159].any()
        assert changed[:, 160:].mean() > 0.02
    assert "contrast that blending loses" in tab.page.text_content("#help")

    tab.page.locator("[name=showWeights]").dispatch_event("click")
    tab.drag((160, 8), (80, 8))
    weighted = np.abs(tab.picture()[-20:] - pictures[-1][-20:].astype(int)).mean(axis=(0, 2)) > 15
    assert weighted[:79].mean() == 0 < 0.9 < weighted[80:].mean()

    heights = [tab.page.text_content("output")]
    tab.page.fill("[name=rise]", "0")
    tab.settle()
    assert [*heights, tab.page.text_content("output")] == ["9 m", "1.7 m"]

    # With no rotation, the hex-tiled courses lie where the plain ones do.
    tab.page.locator("[name=showWeights]").dispatch_event("click")
    tab.page.fill("[name=rotation]", "0")
    hexed = tab.picture()[-40:, 100:300, 0]
    tab.drag((80, 8), (319, 8))
    assert correlation(hexed, tab.picture()[-40:, 100:300, 0]) > 0.95


@pytest.mark.parametrize(("name", "options"), [("everest.tif", {}), ("N27E086.hgt", {"contours": 100})])
def test_a_real_page_is_under_10_mb(data, tmp_path, name, options):
    page = ht.terrain_page(data / "dems" / name, tmp_path, three=installed("three"), **options)
    assert page.stat().st_size < 10e6
