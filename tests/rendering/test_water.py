from dataclasses import replace

import numpy as np
import pytest
from drawn import map_camera, points_at
from rasters import flat_color, from_above

import hexterra as ht
from hexterra.rendering import renderer
from hexterra.terrain.water import finding

GREY = [ht.Layer(flat_color(128))]
RADIUS_M = np.hypot(*np.mgrid[-400:401:10, -400:401:10])
BOWL = RADIUS_M**2 / 1000 - 90  # Its shore at 0 is 300 m from the middle.


def lake(heights=BOWL, water=0, exaggeration=1, **settings):
    return ht.Scene(ht.Terrain(heights, 10, exaggeration=exaggeration), GREY, water=water, **settings)


def look(scene, camera, size=(160, 120), **options):
    return ht.render(scene, camera, size=size, supersample=1, outputs=("layer", "normal"), **options)


@pytest.mark.parametrize("exaggeration", [0.05, 3])
def test_the_shore_is_the_true_contour_and_the_depth_is_the_level(exaggeration):
    frame = from_above(lake(water=-50, exaggeration=exaggeration), outputs=("layer", "normal"))
    radius_m, wet = np.hypot(*np.mgrid[-397.5:400:5, -397.5:400:5]), frame.layer == 254
    assert wet[radius_m < 199].all() and not wet[radius_m > 201].any()
    np.testing.assert_allclose(frame.camera.eye[2] - frame.depth[wet], -50 * exaggeration, atol=0.01)
    assert (frame.normal[wet] == (0, 0, 1)).all()


def test_from_any_camera_water_lies_on_its_plane_over_lower_ground():
    scene, random = lake(), np.random.default_rng(3)
    for _ in range(6):
        camera = ht.Camera((*random.uniform(-200, 200, 2), 10 ** random.uniform(0, 3)), (0, 0, 0), 60)
        frame = look(scene, camera, show="albedo")
        rows, columns = np.nonzero(frame.layer == 254)
        rays = np.column_stack([columns - 79.5, rows - 59.5, np.full(len(rows), 60 / np.tan(np.pi / 6))])
        x, y, z = (camera.eye + rays / rays[:, 2:] * frame.depth[rows, columns, None] @ camera.axes).T
        assert len(z) > 500 and np.abs(z).max() < 0.01 and np.hypot(x, y).max() < 301


def test_there_is_none_under_own_layers_or_below_all_ground():
    for scene in (lake(water=None), lake(water=-95)):
        assert 254 not in look(scene, None, show="albedo").layer


@pytest.mark.parametrize("sea", [np.nan, 0])
def test_a_sea_stored_as_a_hole_or_as_flat_ground_is_deep_water(sea):
    scene = lake(np.where(RADIUS_M < 100, 20 - RADIUS_M / 5, sea))
    frame = from_above(scene, outputs=("layer",))
    assert (frame.layer[:55] == 254).all() and frame.layer[80, 80] == 0
    red, green, blue = frame.color[20, 20]
    assert blue > green > red
    grazing = look(scene, ht.Camera((0, -390, 3), (300, -390, 0), 20), show="albedo")
    assert (grazing.layer[62:, :80] == 254).all()


@pytest.mark.parametrize("scale", [1, 50])
def test_shallows_are_turquoise_and_deeps_blue(scale):
    row = from_above(lake(BOWL * scale)).color[80].astype(float)
    shallow, middle, deep = row[21], row[35], row[80]
    assert shallow[1] > 1.4 * shallow[0] and shallow[1] > 0.8 * shallow[2]
    assert shallow[1] > middle[1] > deep[1] and deep[2] > 1.6 * deep[1]


def test_the_shore_has_shallows_and_a_wet_beach():
    frame = look(
        lake(BOWL / 5), ht.Camera((300, 0, 50), (300, 0, 0), ortho_height=16), (160, 160), show="albedo"
    )
    red = frame.color[..., 0].mean(axis=0)
    assert red[82] < 0.85 * red[105] and red[155] == pytest.approx(128, abs=1)
    assert red[77] > 1.4 * red[20]


def test_a_tower_shades_the_surface_not_the_bed():
    heights = np.full((81, 81), -60.0)
    heights[30:51, 60:63] = 100
    row = from_above(lake(heights, sun=ht.Sun(90, 30)), show="shadow").color[80, :120, 0]
    assert (120 - np.argmax(row < 128)) * 5 == pytest.approx(100 / np.tan(np.radians(30)), abs=10)


def test_it_mirrors_the_sky_at_a_grazing_angle_and_glints_toward_the_sun():
    scene = ht.Scene(ht.Terrain(np.full((2, 2), -90.0), 9000), GREY, ht.Sun(90, 30), water=0, haze=0)

    def red(bearing, drop):
        return look(scene, ht.Camera((0, 0, 20), (bearing, 0, 20 - drop), 2), (24, 24)).color[..., 0].mean()

    assert red(-1, 0.03) > 2 * red(-1, 3)
    assert red(1, np.tan(np.radians(30))) > 3 * red(-1, np.tan(np.radians(30)))


def test_ripples_neither_repeat_nor_sparkle():
    scene = ht.Scene(ht.Terrain(np.full((2, 2), -90.0), 9000), GREY, ht.Sun(90, 30), water=0)
    above = ht.Camera((0, 0, 50), (0, 0, 0), ortho_height=32)
    slope = look(scene, above, (256, 256), show="normals").color[..., 1].astype(float)
    likeness = np.fft.irfft2(np.abs(np.fft.rfft2(slope - slope.mean())) ** 2)
    assert slope.std() > 2 and likeness[[0, 64], [64, 0]].max() < 0.3 * likeness[0, 0]  # One tile apart.

    far = [look(scene, ht.Camera((0, y, 300), (1500, y, 0), 10)).color.astype(float) for y in (0, 0.5)]
    assert np.abs(far[0] - far[1]).mean() < 2


@pytest.mark.parametrize("hole", [False, True])
def test_it_closes_the_blocks_side(hole):
    heights = np.full((81, 81), -50.0)
    heights[70:, 30:50] = np.nan if hole else -50
    camera = ht.Camera((0, -900, -25), (0, 0, -25), ortho_height=100)
    frame = look(lake(heights, block=True), camera, (100, 100), show="albedo")
    assert (frame.layer[:25] == 255).all() and (frame.layer[26:74] == 254).all()
    assert (frame.layer[76:88] == 252).all()
    np.testing.assert_allclose(frame.depth[26:88], 500, atol=0.01)
    assert (frame.normal[26:88] == (0, -1, 0)).all()


def test_default_layers_count_from_the_water():
    terrain = ht.Terrain(np.tile(np.linspace(-4000, 1000, 9), (9, 1)), 1000)
    dry = ht.Scene(terrain)
    for scene in (ht.Scene(terrain, water=0), replace(dry, water=0)):
        assert all(0 < layer.height[0] < 1000 for layer in scene.layers if layer.height[0] is not None)
    assert any((layer.height[0] or 0) < 0 for layer in dry.layers)
    assert replace(ht.Scene(terrain, GREY), water=0).layers == tuple(GREY)


@pytest.mark.parametrize("view", ["overview", "scenic", "top"])
def test_every_view_stays_above_a_flood(view):
    frame = ht.render(lake(water=400), view=view, size=(64, 48), show="albedo", outputs=("layer",))
    assert frame.camera.eye[2] > 400 and (frame.layer == 254).any()


@pytest.mark.parametrize("level", [np.nan, {}, [[0]]])
def test_a_level_must_be_a_number(level):
    with pytest.raises(ht.HexterraError, match="water"):
        lake(water=level)


def mirror_lake(**settings):
    """A red peak, 300 m high and 2 km north, beyond a deep lake."""
    x, y = np.meshgrid(np.linspace(-3000, 3000, 61), np.linspace(3000, -3000, 61))
    heights = np.maximum(300 - 0.8 * np.hypot(x, y - 2000), -50)
    heights[[0, -1]] = heights[:, [0, -1]] = 1
    layers = [ht.Layer(flat_color((255, 0, 0)))]
    return ht.Scene(ht.Terrain(heights, 100), layers, ht.Sun(180, 40), water=0, haze=0, **settings)


def mirrored_land(scene, frame):
    """Which pixels of water reflect a ray onto land, by marching each ray over the heights."""
    is_water = frame.layer == 254
    points = points_at(frame.camera, (160, 120), np.where(is_water, frame.depth, 1))[is_water]
    rays = (points - frame.camera.eye) * (1, 1, -1)
    reach = (np.linspace(1600, 2400, 33)[:, None] - points[:, 1]) / rays[:, 1]
    x, y, z = np.moveaxis(points + rays * reach[..., None], -1, 0)
    is_water[is_water] = ((scene.terrain.height_at(x, y) > z) & (reach > 0)).any(axis=0)
    return is_water


def pixel_of(camera, point, size=(160, 120)):
    right, down, depth_m = camera.axes @ np.subtract(point, camera.eye)
    focal = size[1] / 2 / np.tan(np.radians(camera.fov) / 2)
    return size[1] / 2 + focal * down / depth_m, size[0] / 2 + focal * right / depth_m


@pytest.mark.parametrize(("eye_z", "target_z"), [(30, 30), (200, -50), (30, -420)])
def test_a_peak_is_mirrored_where_geometry_says(profile, eye_z, target_z):
    scene, camera = mirror_lake(), ht.Camera((200, -500, eye_z), (100, 2000, target_z), 24)
    assert (pixel_of(camera, (0, 2000, 300))[0] < 0) == (target_z < -400)  # The last is out of the picture.
    frame = look(scene, camera)
    found = (frame.color[..., 0] > frame.color[..., 2]) & (frame.layer == 254)
    expected = mirrored_land(scene, frame)
    assert (found & expected).sum() > 0.75 * (found | expected).sum()
    np.testing.assert_allclose(*(np.argwhere(each).mean(axis=0) for each in (found, expected)), atol=1.5)


@pytest.mark.parametrize(
    ("eye", "least", "most"), [((0, -2500, 390), 1, 15), ((0, -2500, 130), 0, 0), ((0, -900, 720), 99, 9999)]
)
def test_a_flight_draws_a_far_pond_as_a_still_does(eye, least, most):
    scene = lake(np.minimum(RADIUS_M / 8, 20) + 100, ht.Water(103, at=(0, 0)))
    camera, size = ht.Camera(eye, (0, 0, 103), 50), (640, 480)
    still = look(scene, camera, size)
    with ht.Renderer(size) as flight:
        frame = flight.render(scene, camera, outputs=("layer",))
    assert least <= (still.layer == 254).sum() <= most
    np.testing.assert_array_equal(frame.layer, still.layer)
    np.testing.assert_allclose(frame.color[still.layer == 254], still.color[still.layer == 254], atol=12)


def test_a_model_is_mirrored_in_its_own_colour():
    ball = ht.Model("icosahedron", (0, 0, 12), 14, material=flat_color((255, 255, 0)))
    camera = ht.Camera((0, -250, 10), (0, 0, 0), 20)
    frame = look(mirror_lake(models=[ball]), camera)
    row, column = map(int, pixel_of(camera, ball.centre * (1, 1, -1)))
    _, green, blue = frame.color[row, column].astype(int)
    assert frame.layer[row, column] == 254 and green > blue + 40


def test_a_picture_in_parts_mirrors_what_lies_in_other_parts(monkeypatch):
    ball = ht.Model("icosahedron", (0, 0, 12), 14, material=flat_color((255, 255, 0)))
    scene, camera = mirror_lake(models=[ball]), ht.Camera((0, -250, 10), (0, 0, 0), 20)
    whole = ht.render(scene, camera, size=(96, 64)).color.astype(int)
    monkeypatch.setattr(renderer, "_PART_SAMPLES", 128)
    difference = np.abs(ht.render(scene, camera, size=(96, 64)).color - whole)
    assert difference.mean() < 1 and np.percentile(difference, 99) < 16


def test_the_bed_shows_through_shallows_but_not_through_deep_water(profile):
    def reds(color):
        scene = ht.Scene(ht.Terrain(BOWL / 5, 10), [ht.Layer(flat_color(color))], water=0)
        return look(scene, ht.Camera((260, 0, 50), (260, 0, 0), ortho_height=30), (120, 40)).color[20, :, 0]

    contrast = reds(230).astype(int) - reds(20)
    assert contrast[110] > 20 and contrast[110] > contrast[100] > 0 and contrast[:10].max() <= 0


@pytest.mark.parametrize("curvature", [False, True])
def test_an_open_sea_reaches_the_horizon(curvature):
    island = lake(20 - RADIUS_M / 5, curvature=curvature)
    camera = ht.Camera((0, 300, 500), (0, 10_000, 500), 10)
    frame = look(island, camera, (8, 120), show="albedo")
    dip = np.sqrt(2 * 0.87 * 500 / 6_371_000) if curvature else 0
    assert np.argmax(frame.layer[:, 4] == 254) == pytest.approx(60 + dip * 60 / np.tan(np.radians(5)), abs=1)
    assert (frame.layer[72:] == 254).all()
    for scene, options in ((replace(island, block=True), {}), (island, {"transparent": True}), (lake(), {})):
        assert 254 not in look(scene, camera, (8, 120), show="albedo", **options).layer


def test_each_body_is_drawn_at_its_own_level_and_a_flood_fills_its_cells():
    rows, columns = np.indices((41, 41))
    heights = 4000 + 25.0 * rows - 300 * (np.hypot(rows - 33, columns - 10) < 4)
    heights[:, 25:] = 4000 + 0.5 * rows[:, 25:]
    flood = np.where((np.abs(columns - 33 - 3 * np.sin(rows / 5)) < 3) & (rows < 30), heights + 2, np.nan)
    scene = ht.Scene(ht.Terrain(heights, 10), GREY, water=[ht.Water(4650, at=(-100, -130)), ht.Water(flood)])
    camera, size = map_camera(scene.terrain)
    frame = look(scene, camera, size, show="albedo")
    expected = np.where(np.hypot(rows - 33, columns - 10) < 4, 4650, flood)
    inner = np.s_[1:-1, 1:-1]
    assert np.array_equal((frame.layer == 254)[inner], np.isfinite(expected)[inner])
    wet = frame.layer == 254
    np.testing.assert_allclose(camera.eye[2] - frame.depth[wet], expected[wet], atol=0.02)

    oblique = look(scene, ht.Camera((350, 350, 4300), (100, 0, 4000), 40), show="albedo")
    x, y, z = points_at(oblique.camera, (160, 120), np.minimum(oblique.depth, 1e6))[oblique.layer == 254].T
    assert len(z) > 300 and np.percentile(np.abs(scene.water_at(x, y) - z), 90) < 0.05


def test_banks_close_the_gap_under_a_coast_that_ends_at_a_hole():
    scene = lake(np.where(RADIUS_M < 100, 8, np.nan))
    frame = look(scene, ht.Camera((0, -300, 4), (0, 0, 4), 10), (8, 120), show="albedo")
    assert (frame.layer[48:72] == 0).all() and (frame.layer[76:] == 254).all()


def test_displacement_raises_no_islands_in_a_lake_that_is_flat_ground():
    terrain = ht.Terrain(np.maximum(RADIUS_M - 200, 0) / 5, 10)
    scene = ht.Scene(terrain, [ht.Layer(ht.Material.builtin("scree"))], water=0, detail=1)
    assert scene.height_at(*np.random.default_rng(0).uniform(-100, 100, (2, 500))).max() < 0.001


def test_banks_are_lit_alike_on_displaced_ground():
    terrain = ht.Terrain(np.where(RADIUS_M < 100, 3, np.nan), 10)
    scene = ht.Scene(
        terrain, [ht.Layer(ht.Material.builtin("rock"))], ht.Sun(180, 50), water=0, detail=1, scatter=[]
    )
    frame = look(scene, ht.Camera((0, -112, 1.5), (0, 0, 1.5), 10), (8, 120), show="shadow")
    assert (frame.layer[60] == 0).all() and frame.color[60].min() > 200


def test_a_cliff_shades_a_sea_that_is_stored_as_flat_ground():
    heights = np.zeros((81, 81))
    heights[:, 70:] = 50
    row = from_above(lake(heights, sun=ht.Sun(90, 10)), show="shadow").color[80, :138, 0]
    assert (140 - np.argmax(row < 128)) * 5 == pytest.approx(50 / np.tan(np.radians(10)), abs=15)


def test_the_land_beyond_the_edge_has_the_grounds_colour_and_the_skys_depth():
    scene = ht.Scene(ht.Terrain(np.full((9, 9), 100.0), 100), water=False)
    frame = look(scene, ht.Camera((0, 0, 400), (0, 600, 100), 30), (32, 48))
    is_beyond = frame.layer == 255
    assert is_beyond[:24].all() and not is_beyond[-3:].any() and np.isinf(frame.depth[is_beyond]).all()
    np.testing.assert_allclose(
        *(frame.color[where].mean(axis=0) for where in (is_beyond, ~is_beyond)), atol=20
    )


def test_a_sloping_river_mirrors_the_hill_that_it_comes_from():
    rows, columns = np.indices((81, 81))
    heights = 30 - 0.3 * rows + np.maximum(abs(columns - 40) - 3, 0) + 12 * np.maximum(20 - rows, 0)
    black = [ht.Layer(flat_color(0))]
    river = ht.Water(mask=(abs(columns - 40) < 4) & (rows > 20))
    scene = ht.Scene(ht.Terrain(heights, 10), black, water=river, haze=0)
    z = scene.water_at(0, -200) + 2
    frame = look(scene, ht.Camera((0, -200, z), (0, 0, z), 15))
    above_eye = frame.color[:58][frame.layer[:58] == 254]
    assert len(above_eye) > 100 and above_eye.mean() < 0.5 * frame.color[0].max() + 60


def test_the_sea_reaches_the_horizon_of_a_wide_flat_world():
    island = np.pad(np.full((3, 3), 100.0), 10, constant_values=-500)
    scene = ht.Scene(ht.Terrain(island, 50_000), GREY, water=0, curvature=False)
    frame = look(scene, ht.Camera((0, 0, 100_000), (0, 1e6, 100_000)))
    assert (frame.layer[61:] == 254).all()


def test_a_river_that_is_one_post_wide_is_drawn_where_water_at_says():
    rows, columns = np.indices((41, 41))
    terrain = ht.Terrain(500 - rows + 8 * abs(columns - 20), 50)
    scene = ht.Scene(terrain, GREY, water=ht.Water(mask=abs(columns - 20) < 2))
    camera, size = map_camera(terrain, 12)
    x, y, _ = np.moveaxis(points_at(camera, size, 1), 2, 0)
    is_deep = scene.water_at(x, y) > terrain.height_at(x, y) + 1.5
    assert is_deep.sum() > 2000 and (look(scene, camera, size).layer[is_deep] == 254).mean() > 0.95


def lake_with_an_arm(rise_m, roughness_m):
    """A map of a lake at 100 m. An arm two posts wide leads east, and rises at x = 165 m."""
    rows, columns = np.mgrid[-40:41, -40:41]
    is_level = (np.hypot(rows, columns + 18) < 17) | ((abs(columns) < 14) & (abs(rows + 0.5) < 1))
    banks = 110 + roughness_m * np.random.default_rng(0).random(rows.shape)
    heights = np.where(is_level, 100 + rise_m * (columns > 5), banks)
    scene = ht.Scene(ht.Terrain(heights, 30), GREY, water=True)
    return scene, look(scene, ht.Camera((120, 15, 200), (120, 15, 100), ortho_height=90), (480, 90))


def test_a_narrow_river_keeps_its_width_over_a_step():
    _, frame = lake_with_an_arm(rise_m=0.5, roughness_m=1)
    widths_m = (frame.layer == 254).sum(axis=0)[200:]
    assert widths_m.min() >= 30 and np.abs(np.diff(widths_m)).max() <= 2


def test_water_thins_out_where_it_ends_on_level_ground(monkeypatch):
    monkeypatch.setattr(finding, "_MOST_POSTS", 64**2)  # The arm is too narrow for this level.
    scene, frame = lake_with_an_arm(rise_m=0, roughness_m=0)
    is_wet, red = frame.layer[45] == 254, frame.color[45, :, 0].astype(int)
    assert is_wet[0] and scene.water_at(300, 15) == -np.inf
    last = np.argmin(is_wet) - 1
    assert abs(red[last] - red[last + 1]) < 0.2 * (red[last + 1] - red[0])


@pytest.mark.parametrize(("bank_m", "eye_m"), [(2, 6), (1, 4)])
def test_a_low_bank_is_mirrored_without_notches(bank_m, eye_m):
    x, y = np.meshgrid(np.linspace(-2000, 2000, 201), np.linspace(2000, -2000, 201))
    heights = np.clip((y - 0.5 * x) / 4, -20, bank_m)
    heights[[0, -1]] = heights[:, [0, -1]] = bank_m
    black = [ht.Layer(flat_color(0))]
    scene = ht.Scene(ht.Terrain(heights, 20), black, ht.Sun(180, 40), water=0, haze=0, shadows=False)
    with ht.Renderer((480, 120)) as flight:
        frame = flight.render(scene, ht.Camera((0, -200, eye_m), (0, 0, 0), 12), outputs=("layer",))
    shore, columns = np.argmax(frame.layer == 254, axis=0), np.arange(480)
    green = frame.color[shore + np.arange(20)[:, None], columns, 1]
    lengths_px = np.clip(1 - green / green[-1], 0, 1).sum(axis=0)
    ends = shore + lengths_px
    assert lengths_px.mean() > 1 and np.abs(ends[4:] - ends[:-4]).max() < 2
