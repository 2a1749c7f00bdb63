"""Every argument of the public names, given values of the wrong type, raises hexterra's own error."""

import inspect
from pathlib import Path

import numpy as np
from PIL import Image
from routes import LON_LAT, RED, gpx, write_dem

import hexterra as ht

SMALL = {"size": (16, 16)}
WRONG = [
    None,
    True,
    "false",
    b"12",
    0,
    2.5,
    10**400,
    float("nan"),
    1j,
    object(),
    (),
    [None],
    {1: 2, 3: 4},
    [[1], [2, 3]],
    np.array(2.0),
    np.ones((2, 2, 2, 2)),
]
# Of those, the ones that an argument rightly takes, besides its default.
FLAGS = "shadows occlusion block smooth keep_variance transparent legend vary_sun overwrite splat notebook"
FLAGS += " fill_voids flip allow_network cache curvature auto_exposure fisheye north_arrow scale_bar grow"
FLAGS += " classes data_classes"
TEXTS = "name title folder path mask band caption credit font label layer column"


def _cases():
    write_dem("dem.tif")
    Image.fromarray(RED.color).save("red.png")
    Path("walk.gpx").write_text(gpx(LON_LAT), "utf-8")
    Path("scene.toml").write_text('format = 1\nterrain.source = "dem.tif"')
    terrain, camera = ht.Terrain.open("dem.tif"), ht.Camera((0, -900, 900), (0, 0, 0))
    scene, time = ht.Scene(terrain, [ht.Layer(RED)]), "2025-01-01T10:00Z"
    frame, renderer = ht.render(scene, **SMALL), ht.Renderer(**SMALL)
    opencv = dict(zip(("matrix", "rotation", "translation"), camera.to_opencv((16, 16)), strict=True))
    return [
        (ht.Scene, {"terrain": terrain}),
        (ht.Scene.open, {"path": "scene.toml"}),
        (ht.Layer, {"material": RED}),
        (ht.Material, {"color": RED.color}),
        (ht.Material.open, {"path": "red.png"}),
        (ht.Material.builtin, {"name": "sand"}),
        (RED.save, {"folder": "saved"}),
        (ht.Tiling, {}),
        (ht.Sun, {}),
        (ht.Sun.at, {"time": time, "lon": 1, "lat": 1}),
        (ht.Sun.over, {"terrain": terrain, "time": time}),
        (ht.Camera, {"eye": (0, 0, 9), "target": (1, 0, 0)}),
        (ht.Camera.standing, {"terrain": terrain, "place": (10.005, 0), "fov": 50}),
        (ht.Camera.from_opencv, opencv | SMALL),
        (camera.to_opencv, SMALL),
        (ht.Keyframe, {"camera": camera}),
        (ht.Track, {"lines": [(0, 0), (9, 9)]}),
        (ht.Track.open, {"path": "walk.gpx", "terrain": terrain, "width": 1}),
        (ht.Raster, {"source": "dem.tif"}),
        (ht.Vector, {"source": "walk.gpx", "column": "name"}),
        (ht.Contours, {}),
        (ht.Scatter, {"kind": "conifer"}),
        (ht.Model, {"mesh": "icosahedron"}),
        (ht.model_scene, {"source": "icosahedron", "scale": 1}),
        (ht.ErrorLod, {}),
        (ht.DistanceLod, {"near": 1, "far": 9}),
        (ht.Renderer, SMALL),
        (renderer.configure, {"lod": ht.ErrorLod(), "supersample": 1} | SMALL),
        (renderer.render, {"scene": scene}),
        (frame.save, {"path": "a.png"}),
        (frame.save_depth, {"path": "a.npy"}),
        (ht.render, {"source": scene, "style": None, "time": None} | SMALL),
        (ht.view, {"source": scene, "notebook": True} | SMALL),
        (ht.fly, {"source": scene, "path": "a.gif", "seconds": 0.01} | SMALL),
        (ht.dataset, {"source": scene, "folder": "views", "views": 1, "overwrite": True} | SMALL),
        (ht.export_mesh, {"source": scene, "path": "a.ply", "texture_size": 4}),
        (ht.export_terrain, {"source": scene, "folder": "engine"}),
        (ht.triangulate, {"terrain": terrain}),
        (ht.smooth, {"mesh": ht.icosahedron(), "level": 1}),
        (ht.icosahedron, {}),
        (ht.generate, {"posts": 2}),
        (ht.bake, {"material": RED, "size": 4}),
        (ht.compare, {"subject": "icosahedron", "path": "b.png"} | SMALL),
        (ht.compare_page, {"material": RED, "path": "a.html"}),
        (ht.terrain_page, {"source": scene, "path": "a.html"}),
        (ht.three_module, {"path": "a.js"}),
    ]


def _may_be_right(name, value, default):
    if (name, str(value)) in (("nodata", "nan"), ("source", "false")):  # The second is a track's path.
        return True
    if name == "layer" and type(value) is int:
        return True
    if name == "water" and (value is True or isinstance(value, tuple)):
        return True
    if value is None:
        return default is None or name in (
            "source",
            "tiling",
            "height",
            "slope",
            "layers",
            "notebook",
            "color_range",
        )
    if value is True or isinstance(value, str):
        return name in (FLAGS if value is True else TEXTS).split()
    if isinstance(value, tuple):
        return name in (
            "layers",
            "models",
            "keyframes",
            "origin",
            "files",
            "outputs",
            "keep",
            "distortion",
            "vector",
            "overlays",
            "scatter",
            "vary",
            "layer",
        )
    return type(value) in (int, float) and value in (0, 2.5) and name not in FLAGS.split() + TEXTS.split()


def test_a_value_of_the_wrong_type_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    faults = []
    for call, good in _cases():
        parameters = inspect.signature(call).parameters.values()
        defaults = good | {p.name: p.default for p in parameters if p.kind != p.VAR_KEYWORD}
        for name, default in defaults.items():
            for value in WRONG:
                try:
                    if not _may_be_right(name, value, default):
                        call(**good | {name: value})
                        faults.append(f"{call.__qualname__}({name}={value!r:.20}) was accepted")
                except ht.HexterraError:
                    pass
                except Exception as error:
                    faults.append(f"{call.__qualname__}({name}={value!r:.20}) raised {error!r:.60}")
    assert not faults, "\n".join(faults)
