"""The window's panel of settings, and the text that lies over the picture."""

from dataclasses import replace
from typing import Any

from slimgui import imgui

from hexterra.errors import HexterraError
from hexterra.materials.material import HEX_TILING, Material, Tiling
from hexterra.rendering.settings import SHOW_MODES
from hexterra.scene.layer import Limits
from hexterra.scene.lod import DistanceLod, ErrorLod, Lod
from hexterra.viewer.controller import MODES
from hexterra.viewer.controls import Controls
from hexterra.viewer.edits import with_layer, with_tiling
from hexterra.viewer.picture import Point
from hexterra.viewer.session import Session

_WIDTH, _MARGIN, _LABELS = 290, 8, 88
_OPEN = imgui.TreeNodeFlags.DEFAULT_OPEN
_CLAMPED = imgui.SliderFlags.ALWAYS_CLAMP
_LOGARITHMIC = _CLAMPED | imgui.SliderFlags.LOGARITHMIC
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
        style.window_rounding, style.frame_rounding, style.grab_rounding, style.window_border_size = (
            5,
            3,
            3,
            0,
        )
        imgui.set_next_window_pos((_MARGIN, _MARGIN))
        imgui.set_next_window_size_constraints(
            (_WIDTH, 0), (_WIDTH, max(imgui.get_io().display_size[1] - 48, 40))
        )
        if imgui.begin("hexterra", flags=_FIXED)[0]:
            imgui.push_item_width(-_LABELS)
            self._view()
            for title, section, flags in (
                ("Sun", self._sun, _OPEN),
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
        changed, fov = imgui.slider_float("view angle", session.camera.fov, 5, 120, "%.0f°", _CLAMPED)
        if changed:
            session.camera = replace(session.camera, fov=fov)

    def _sun(self) -> None:
        scene = self._session.scene
        sun = _slider(scene.sun, "azimuth", 0, 360, "%.0f°")
        sun = _slider(sun, "elevation", -10, 90, "%.0f°")
        edited = _checkbox(
            _slider(scene if sun is scene.sun else replace(scene, sun=sun), "haze", 0, 5), "shadows"
        )
        if edited is not scene:
            self._session.scene = edited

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
            session.lod = _slider(lod, "pixels", 0.25, 32, flags=_LOGARITHMIC)
            return
        lod = _slider(lod, "near", 0, 0.99 * lod.far, "%.0f m")
        lod = _slider(lod, "far", 1.01 * lod.near + 1, max(reach_m, 2 * lod.near + 2), "%.0f m")
        lod = _slider(lod, "min_factor", 1, lod.max_factor, "%.0f")
        lod = _slider(lod, "max_factor", lod.min_factor, 64, "%.0f")
        session.lod = replace(lod, grid=imgui.slider_int("grid", lod.grid, 1, 64, flags=_CLAMPED)[1])

    def _layers(self) -> None:
        session = self._session
        if imgui.checkbox("split: plain against hex", session.split is not None)[0]:
            self._controls.tap("x")
        for index, layer in enumerate(session.scene.layers):
            if not imgui.tree_node(f"{layer.material.name.replace('#', '')}###layer{index}"):
                continue
            ranges = {"height": (*session.scene.terrain.pyramid.height_range, "m"), "slope": (0, 90, "°")}
            for name, (least, most, unit) in ranges.items() if index else ():  # The first lies under all.
                if limits := _limits(name, getattr(layer, name), least, most, unit):
                    try:
                        session.scene = with_layer(session.scene, index, **{name: limits})
                    except HexterraError as error:
                        session.report(error)
            self._tiling(index, layer.material)
            imgui.tree_pop()

    def _tiling(self, index: int, material: Material) -> None:
        tiling = None
        if imgui.checkbox("hex-tiling", material.tiling is not None)[1]:
            tiling = material.tiling or self._hex_tilings.get(index, HEX_TILING)
            for name, low, high in (("rotation", 0, 1), ("exponent", 1, 32), ("contrast", 0, 1)):
                tiling = _slider(tiling, name, low, high)
            self._hex_tilings[index] = tiling = _checkbox(tiling, "keep_variance")
        if tiling != material.tiling:
            scene = self._session.scene
            self._session.scene = with_tiling(scene, lambda each: tiling if each is material else each.tiling)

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


def _slider(value: Any, name: str, low: float, high: float, form: str = "%.2f", flags: Any = _CLAMPED) -> Any:
    """`value`, or a copy if the user has changed its attribute `name`."""
    changed, number = imgui.slider_float(name.replace("_", " "), getattr(value, name), low, high, form, flags)
    return replace(value, **{name: round(number, 2)}) if changed else value


def _checkbox(value: Any, name: str) -> Any:
    changed, is_on = imgui.checkbox(name.replace("_", " "), getattr(value, name))
    return replace(value, **{name: is_on}) if changed else value


def _limits(name: str, limits: Limits, least: float, most: float, unit: str) -> Limits | None:
    """New limits, if the user has moved one. At the end of its slider a side is open."""
    ends = list(limits)
    for side, (word, end) in enumerate((("from", least), ("to", most))):
        limit = ends[side]
        form = "any" if limit is None else f"%.0f {unit}" if most - least > 50 else f"%.2f {unit}"
        changed, number = imgui.slider_float(
            f"{name} {word}", end if limit is None else limit, least, most, form
        )
        if changed:
            ends[side] = (
                round(number, 2) if 1e-3 < (number - least) / max(most - least, 1e-9) < 0.999 else None
            )
    low, high = ends
    crossed = low is not None and high is not None and low >= high
    return None if crossed or (low, high) == limits else (low, high)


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
