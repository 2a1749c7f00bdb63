"""The window's panel of settings, and the text that lies over the picture."""

from dataclasses import replace
from functools import partial
from typing import Any

from slimgui import imgui

from hexterra.materials.material import HEX_TILING, Tiling
from hexterra.options import Slider
from hexterra.rendering.settings import SHOW_MODES
from hexterra.scene.lod import DistanceLod, ErrorLod, Lod
from hexterra.viewer.controller import MODES
from hexterra.viewer.controls import Controls
from hexterra.viewer.edits import with_layer, with_materials
from hexterra.viewer.frontends.option_controls import edited, slider
from hexterra.viewer.picture import Point
from hexterra.viewer.session import Session

_WIDTH, _MARGIN, _LABELS = 290, 8, 88
_OPEN = imgui.TreeNodeFlags.DEFAULT_OPEN
_FIXED = imgui.WindowFlags.ALWAYS_AUTO_RESIZE | imgui.WindowFlags.NO_MOVE | imgui.WindowFlags.NO_NAV
_SHADE, _ALARM, _WHITE = 0xC8141210, 0xEE1E1E96, 0xFFFFFFFF  # Alpha, blue, green, red.
_HELP = """Drag        orbit, or look around
Right drag  pan
Wheel       zoom toward the cursor
W A S D     move; Shift is faster
Q E         down, up
1 2 3       orbit, fly, walk
R           back to the first view
M X F       show, split, freeze
P O K       picture, scene, keyframe
H           hide this panel
Esc         quit"""


class Panel:
    """Edits a session in place, once in each of Dear ImGui's frames."""

    def __init__(self, session: Session, controls: Controls) -> None:
        self._session, self._controls = session, controls
        self.is_shown = True
        self._corner = (0.0, 0.0)
        width_m = max(session.scene.terrain.size)
        self._other_lod: Lod = DistanceLod(0.1 * width_m, 1.5 * width_m)
        if isinstance(session.lod, DistanceLod):
            self._other_lod = ErrorLod()
        self._hex_tilings: dict[int, Tiling] = {}
        self._path = str(session.scene_path)

    def covers(self, point: Point) -> bool:
        """Whether the mouse there belongs to the panel."""
        x, y = (share * side for share, side in zip(point, imgui.get_io().display_size, strict=True))
        inside = _MARGIN <= x < self._corner[0] and _MARGIN <= y < self._corner[1]
        return self.is_shown and (inside or imgui.is_popup_open("", imgui.PopupFlags.ANY_POPUP))

    def draw(self) -> None:
        """Lay out this frame's panel and text."""
        self._overlay()
        if not self.is_shown:
            return
        style = imgui.get_style()
        style.window_rounding, style.window_border_size = 5, 0
        style.frame_rounding = style.grab_rounding = 3
        imgui.set_next_window_pos((_MARGIN, _MARGIN))
        imgui.set_next_window_size_constraints(
            (_WIDTH, 0), (_WIDTH, max(imgui.get_io().display_size[1] - 48, 40))
        )
        if imgui.begin("hexterra", flags=_FIXED)[0]:
            imgui.push_item_width(-_LABELS)
            self._view()
            for title, section, flags in (
                ("Sun, air and water", self._scene, _OPEN),
                ("Level of detail", self._lod, _OPEN),
                ("Layers and hex-tiling", self._layers, _OPEN),
                ("Save", self._save, _OPEN),
                ("Keys", lambda: imgui.text(_HELP), imgui.TreeNodeFlags.NONE),
            ):
                if imgui.collapsing_header(title, flags=flags)[0]:
                    self._session.attempt(section)
        width, height = imgui.get_window_size()
        self._corner = _MARGIN + width, _MARGIN + height
        imgui.end()

    def _view(self) -> None:
        session = self._session
        for key, mode in enumerate(MODES, 1):
            if imgui.radio_button(mode, session.controller.mode == mode):
                self._controls.tap(str(key))
            imgui.same_line()
        if imgui.button("Reset"):
            session.go_home()
        session.show = SHOW_MODES[imgui.combo("show", SHOW_MODES.index(session.show), SHOW_MODES, 12)[1]]
        if (camera := self._edited(session.camera)) is not session.camera:
            session.camera = camera

    def _edited(self, value: Any, *left_out: str) -> Any:
        return edited(value, self._session.scene.terrain.pyramid.height_range, *left_out)

    def _scene(self) -> None:
        before = scene = self._session.scene
        if (sun := self._edited(scene.sun)) is not scene.sun:
            scene = replace(scene, sun=sun)
        if (scene := self._edited(scene)) is not before:
            self._session.scene = scene

    def _lod(self) -> None:
        session = self._session
        for title, rule in (("by error", ErrorLod), ("by distance", DistanceLod)):
            if imgui.radio_button(title, isinstance(session.lod, rule)) and not isinstance(session.lod, rule):
                session.lod, self._other_lod = self._other_lod, session.lod
            imgui.same_line()
        if imgui.checkbox("freeze", session.frozen is not None)[0]:
            self._controls.tap("f")
        lod, reach_m = session.lod, 4 * max(session.scene.terrain.size)
        if isinstance(lod, ErrorLod):
            session.lod = ErrorLod(slider("pixels", lod.pixels, Slider(0.25, 32, logarithmic=True)))
            return
        # Each range depends on the other values, so that the rule stays valid.
        near = slider("near", lod.near, Slider(0, 0.99 * lod.far, " m"))
        far = slider("far", lod.far, Slider(1.01 * near + 1, max(reach_m, 2 * near + 2), " m"))
        least = slider("min factor", lod.min_factor, Slider(1, lod.max_factor), "%.0f")
        most = slider("max factor", lod.max_factor, Slider(least, 64), "%.0f")
        session.lod = DistanceLod(near, far, least, most, round(slider("grid", lod.grid, Slider(1, 64))))

    def _layers(self) -> None:
        session = self._session
        if imgui.checkbox("split: plain against hex", session.split is not None)[0]:
            self._controls.tap("x")
        for index, layer in enumerate(session.scene.layers):
            if imgui.tree_node(f"{layer.material.name.replace('#', '')}###layer{index}"):
                session.attempt(partial(self._layer, index))
                imgui.tree_pop()

    def _layer(self, index: int) -> None:
        session, layer = self._session, self._session.scene.layers[index]
        unused = () if index else ("height", "slope", "noise")  # The first layer lies under all.
        if (new := self._edited(layer, *unused)) is not layer:
            session.scene = with_layer(session.scene, index, new)
        material, tiling = self._edited(layer.material), None
        if imgui.checkbox("hex-tiling", material.tiling is not None)[1]:
            # Switching it off and on again brings back its settings.
            tiling = self._edited(material.tiling or self._hex_tilings.get(index, HEX_TILING))
            self._hex_tilings[index] = tiling
        if tiling != material.tiling:
            material = material.changed(tiling=tiling)
        if material is not layer.material:
            session.scene = with_materials(session.scene, {layer.material: material})

    def _save(self) -> None:
        session = self._session
        if imgui.button("Picture"):
            self._controls.tap("p")
        imgui.same_line()
        if imgui.button("Keyframe"):
            self._controls.tap("k")
        self._path = imgui.input_text("##path", self._path)[1]
        imgui.same_line()
        replaces = session.would_replace(self._path)
        if imgui.button("Replace" if replaces else "Scene"):
            session.save_scene(self._path, overwrite=replaces)

    def _overlay(self) -> None:
        session, (width, height) = self._session, imgui.get_io().display_size
        picture, pointer, bottom = session.picture, self._controls.pointer, height - _MARGIN
        _label(str(picture or "Drawing..."), (width - _MARGIN, bottom), (1, 1))
        if picture and pointer and not self.covers(pointer) and not session.controller.is_dragging:
            _label(picture.describe(pointer), (_MARGIN, bottom), (0, 1))
        _label(
            session.error or session.message, (width - _MARGIN, _MARGIN), (1, 0), alarm=bool(session.error)
        )
        if session.split is not None:
            x = session.split * width
            _label("plain", (x - 14, height / 2), (1, 0.5))
            _label("hex", (x + 14, height / 2), (0, 0.5))
            imgui.get_background_draw_list().add_circle_filled((x, height / 2), 8, _WHITE)
            if self._controls.is_over_split:
                imgui.set_mouse_cursor(imgui.MouseCursor.RESIZE_EW)


def _label(text: str, anchor: Point, pivot: Point, *, alarm: bool = False) -> None:
    """Text on a dark plate, whose `pivot`, in shares of its size, lies at `anchor`."""
    if not text:
        return
    wrap = max(imgui.get_io().display_size[0] - _WIDTH - 5 * _MARGIN, 200)
    width, height = imgui.calc_text_size(text, wrap_width=wrap)
    x, y = round(anchor[0] - pivot[0] * (width + 12)), round(anchor[1] - pivot[1] * (height + 8))
    shapes = imgui.get_background_draw_list()
    shapes.add_rect_filled((x, y), (x + width + 12, y + height + 8), _ALARM if alarm else _SHADE, 4)
    shapes.add_text(imgui.get_font(), imgui.get_font_size(), (x + 6, y + 4), _WHITE, text, wrap)
