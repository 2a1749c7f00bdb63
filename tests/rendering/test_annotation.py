"""Labels, legends, and the way between places and pixels."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path

import geopandas
import matplotlib
import numpy as np
import pytest
import rasterio
import shapely
from drawn import bare, draw
from elevation_files import north_up, write
from rasters import hill
from routes import hills, write_dem

import hexterra as ht
from hexterra.cameras.views import top_camera
from hexterra.rendering.annotation import annotate, labels, orientation
from hexterra.rendering.annotation.canvas import Canvas, Lettering
from hexterra.rendering.annotation.legends import legend
from hexterra.rendering.sight import share_in_sight
from hexterra.rendering.view import View
from hexterra.scene.color_scale import ColorScale

RIDGE = ht.Terrain(150 * np.exp(-(np.arange(-30.0, 31) ** 2) / 30)[:, None].repeat(61, axis=1), 10)


def named(places, names):
    return ht.Vector(geopandas.GeoDataFrame({"Name": names}, geometry=shapely.points(places)))


@pytest.fixture
def drawn_labels(monkeypatch):
    drawn = []

    def record(color, alpha, label, lettering):
        drawn.append(label)
        labels.draw_label(color, alpha, label, lettering)

    monkeypatch.setattr(annotate, "draw_label", record)
    return drawn


def test_a_ridge_hides_a_label(drawn_labels):
    scene = bare(RIDGE, overlays=[named([(-60, -200), (0, 0), (60, 200)], ["before", "on", "behind"])])
    frame = draw(scene, ht.Camera((0, -700, 200), (0, 0, 50)), (200, 150))
    assert {label.text for label in drawn_labels} == {"before", "on"}
    assert frame.project([-60, 0, 60], [-200, 0, 200])[2].tolist() == [True, True, False]
    for label in drawn_labels:
        left, top, right, bottom = map(round, label.box)
        assert frame.color[top:bottom, left:right].min() < 70 and bottom < label.anchor[1]


def test_labels_never_overlap_and_fade_in_a_flight():
    random = np.random.default_rng(0)
    points = np.column_stack([random.uniform(-350, 350, (25, 2)), np.zeros(25)])
    anchors = labels.Anchors([f"Peak {number}" for number in range(25)], points)
    opacities, sky = np.zeros((120, 25)), np.full((270, 480), np.inf)
    for step, turn in enumerate(np.radians(np.arange(120) / 10)):
        view = View.of(ht.Camera((700 * np.sin(turn), -700 * np.cos(turn), 400), (0, 0, 0)), (480, 270))
        placed = labels.place_labels(anchors, view, sky, Lettering(9), np.empty((0, 4)), fade=True)
        for first, second in combinations([shapely.box(*label.box) for label in placed], 2):
            assert not first.overlaps(second) and not first.contains(second)
        for label in placed:
            opacities[step, anchors.texts.index(label.text)] = label.opacity
    assert (opacities > 0.9).sum(axis=1).min() >= 5 and np.ptp(opacities, axis=0).max() > 0.9
    assert np.abs(np.diff(opacities, axis=0)).max() < 0.35


def test_a_point_sinks_behind_a_ridge_without_a_step():
    view = View.of(ht.Camera((0, -700, 0), (0, 0, 0), ortho_height=40), (40, 40))
    depth = np.where(np.arange(40)[:, None] < 20, np.inf, np.full((40, 40), 100.0))
    z = np.linspace(2, -9, 111)  # A metre is a pixel, and the ridge's crest is at 0.
    _, shares = share_in_sight(view, depth, np.column_stack([0.3 * z, 0 * z, z]))
    np.testing.assert_allclose(shares, np.clip((z + 7.5) / 8, 0, 1), atol=1e-6)


def test_text_grows_with_the_picture_and_a_geotiff_keeps_only_the_labels(tmp_path):
    scene = ht.Scene(hill(tmp_path), colormap="viridis", title="Großglockner, 3798 m", credit="© Nobody")
    covered = []
    for side in (700, 1400):
        frame = ht.Frame(np.zeros((side, side, 3), np.uint8), np.ones((side, side)), 0, scene=scene)
        frame = replace(frame, camera=ht.Camera((0, 0, 2000), (0, 0, 0), ortho_height=1200))
        shown = annotate.annotate(frame, None, with_legend=True, fade=False)
        assert shown.without_legend is frame and not frame.color.any()
        covered.append(shown.color.any(axis=2)[:: side // 700, :: side // 700])
    assert covered[0].mean() > 0.03 and (covered[0] != covered[1]).sum() < 0.1 * covered[0].sum()


def test_accents_have_glyphs_and_another_script_needs_its_font(recwarn):
    def picture(title, **options):
        return draw(bare(RIDGE, title=title, **options), None, (200, 60)).color

    assert (picture("Łódź, Ελλάδα, m a⁻¹") != picture("Lodz, Ελλάδα, m a⁻¹")).any()
    np.testing.assert_array_equal(picture("e\u0301"), picture("é"))
    picture("Արարատ", font=f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSans.ttf")
    assert not [each for each in recwarn if "font" in str(each.message)]
    with pytest.warns(UserWarning, match="lacks Արատ.*--font"):
        picture("Արարատ")


def test_a_font_without_latin_letters_leaves_those_to_roboto(recwarn):
    def written(text, font=None):
        canvas = Canvas(Lettering(20, font), 12, 2, plate=False)
        canvas.text((0, 1.5), text)
        return np.asarray(canvas.image)

    symbols = Path(matplotlib.get_data_path()) / "fonts/ttf/STIXSizOneSymReg.ttf"
    np.testing.assert_array_equal(written("N,", symbols), written("N,"))
    mixed, latin = written("Nkm⋃", symbols), written("Nkm")
    end = np.flatnonzero(latin[..., 3].any(axis=0)).max()
    assert (mixed[:, :end] == latin[:, :end]).all() and mixed[:, end + 2 :, 3].any() and not recwarn


def test_a_label_keeps_as_clear_of_another_feature_as_it_can():
    view = View.of(ht.Camera((0, -700, 0), (0, 0, 0), ortho_height=200), (200, 200))
    anchors = labels.Anchors(["Everest", "Lhotse"], np.array([(7.0, 0, 33), (0, 0, 0)]))
    sky = np.full((200, 200), np.inf)
    upper, lower = labels.place_labels(anchors, view, sky, Lettering(10), np.empty((0, 4)), fade=False)
    assert shapely.box(*lower.box).distance(shapely.Point(upper.anchor)) > 3


def test_exaggeration_and_contours_are_noted():
    scene = bare(ht.Terrain(RIDGE.heights, 10, exaggeration=2.5), overlays=[ht.Contours()])
    assert annotate.notes(scene) == ["Contours every 10 m, fewer where dense", "Vertical exaggeration 2.5×"]


def _map_view(terrain, side=600):
    return View.of(ht.Camera((0, 0, 1e4), (0, 0, 0), ortho_height=terrain.size[1]), (side, side))


def test_a_scale_bar_is_true_or_absent(tmp_path):
    lettering, terrain = Lettering(20), hill(tmp_path)
    bar = np.asarray(orientation.scale_bar(_map_view(terrain), terrain, lettering))
    assert np.ptp(np.flatnonzero(bar[38, :, 0] < 200)) == pytest.approx(500 / 2, abs=2)
    oblique = View.of(ht.Camera((0, -900, 2000), (0, 0, 900)), (600, 600))
    assert orientation.scale_bar(oblique, terrain, lettering) is None
    write(tmp_path / "wide.tif", np.float32(np.eye(20) + 1), north_up(0, 50, 5), "EPSG:4326")
    wide = ht.Terrain.open(tmp_path / "wide.tif")
    assert orientation.scale_bar(_map_view(wide), wide, lettering) is None


def test_the_arrow_points_to_true_north(tmp_path, monkeypatch):
    monkeypatch.setattr(orientation, "_arrow", lambda degrees, lettering: degrees)
    write(tmp_path / "polar.tif", np.float32(np.eye(20) + 1), north_up(1e6 - 300, 300, 30), "EPSG:3031")
    polar = ht.Terrain.open(tmp_path / "polar.tif")  # At 90° east, north runs along the map's x.
    assert orientation.north_arrow(_map_view(polar), polar, None) == 90
    eastward = View.of(ht.Camera((-900, 0, 300), (0, 0, 0)), (60, 60))
    assert orientation.north_arrow(eastward, RIDGE, None) == -90


@pytest.mark.parametrize("lens", [{}, {"distortion": (-0.2, 0.05, 0, 0)}, {"ortho_height": 2500}])
def test_pick_inverts_project(lens, tmp_path):
    terrain = ht.Terrain.open(write_dem(tmp_path / "dem.tif"), exaggeration=2)
    frame = draw(bare(terrain, curvature=True), ht.Camera((0, -2500, 1500), (0, 0, 300), **lens), (120, 90))
    lon, lat = np.random.default_rng(0).uniform(-0.009, 0.009, (2, 400)) + np.array([[10], [0]])
    u, v, is_seen = frame.project(lon, lat)
    found = np.array(frame.pick(u, v))[:, is_seen]
    elevations = terrain.height_at(*terrain.locate(lon, lat)) / 2
    errors_m = np.abs(found - np.array([lon, lat, elevations])[:, is_seen]) * [[111e3], [111e3], [1]]
    assert 0.5 < is_seen.mean() < 1 and np.percentile(np.nan_to_num(errors_m.max(axis=0), nan=1e9), 85) < 0.1
    rows, columns = np.nonzero(np.isfinite(frame.depth))
    again = frame.project(*frame.pick(columns, rows)[:2])
    assert np.nanpercentile(np.hypot(again[0] - columns, again[1] - rows), 98) < 0.5
    assert np.isnan(frame.pick(0, 0)).all() and np.isnan(frame.pick(-9, 50)).all()


def test_the_sides_of_a_block_are_no_place():
    scene, camera = bare(RIDGE, block=True), ht.Camera((900, -500, 400), (0, 0, 0))
    frame = draw(scene, camera, (240, 180), outputs=("layer",))
    x, _, z = frame.pick(*np.indices((180, 240))[::-1])
    assert np.isfinite(x[frame.layer == 0]).all() and (frame.layer == 252).sum() > 500
    assert np.isnan(z[frame.layer == 252]).mean() > 0.7  # The rest are within a pixel of the rim.


def test_project_counts_pixels_as_opencv_and_matplotlib_do():
    scene, camera = hills(), ht.Camera((100, -700, 500), (0, 0, 100))
    frame = draw(scene, camera, (80, 60))
    matrix, rotation, translation = camera.to_opencv((80, 60))
    x, y, w = matrix @ (rotation @ (50, -20, scene.terrain.height_at(50, -20) + 30) + np.ravel(translation))
    assert frame.project(50, -20, height=30) == (pytest.approx(x / w), pytest.approx(y / w), True)
    assert np.asarray(frame) is frame.color


def test_a_narrow_map_stacks_its_legends():
    scene = ht.Scene(RIDGE, colormap="viridis", overlays=[ht.Contours(20)])
    view = View.of(top_camera(scene, (270, 1280)), (270, 1280), scene)
    boxes = annotate._boxes(annotate._pieces(scene, view, Lettering.for_picture(view.size, None), True))
    assert len(boxes) == 4 and boxes.min() >= 0 and boxes[:, 2].max() <= 270
    assert not any(a.intersects(b) for a, b in combinations(shapely.box(*boxes.T), 2))


def test_class_names_that_differ_only_at_their_ends_are_told_apart():
    def drawn(ending):
        name = f"Tree cover, broadleaved, deciduous, {ending}"
        return legend(ColorScale(bytes(3), "", classes=(1,), names=(name,)), Lettering(12)).tobytes()

    assert drawn("closed") != drawn("open")


def test_a_diverging_map_keeps_its_zero_within_a_given_range():
    raster = ht.Raster(RIDGE.heights - 90, colormap="RdBu", vmin=-80, vmax=20)
    assert raster.color_scale(RIDGE).center == 0


def test_classes_that_share_a_colour_are_pointed_out():
    with pytest.warns(UserWarning, match="4 classes, and only 2 colours"):
        ht.Raster(RIDGE.heights // 40, classes=True, colormap=["red", "blue"]).color_scale(RIDGE)


def test_a_title_on_a_hillshade_is_refused():
    with pytest.raises(ht.HexterraError, match="plain style"):
        ht.render(RIDGE, view="top", show="hillshade", title="Ridge")


def test_a_geotiff_of_any_size_masks_the_voids(tmp_path):
    heights = np.where(np.arange(40) < 10, np.nan, np.ones((40, 40), np.float32))
    dem = write(tmp_path / "dem.tif", heights, north_up(), "EPSG:32632")
    saved = ht.render(dem, view="top", size=(64, 64), style="plain").save(tmp_path / "a.tif")
    with rasterio.open(saved) as file:
        assert np.mean(file.dataset_mask() == 0) == pytest.approx(0.25, abs=0.03)
