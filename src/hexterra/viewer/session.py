"""The state of a viewer, and when it needs a picture. It knows nothing of windows or notebooks."""

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from hexterra.cameras.views import Size
from hexterra.errors import HexterraError, OutputError, check_choice, check_flags, check_integer, check_type
from hexterra.files.atomic import StrPath
from hexterra.files.outputs import free_path
from hexterra.files.paths import as_path
from hexterra.rendering.renderer import Renderer
from hexterra.rendering.settings import SHOW_MODES
from hexterra.scene.camera import Camera
from hexterra.scene.keyframe import Keyframe
from hexterra.scene.lod import TWO_PIXELS, Lod
from hexterra.scene.scene import Scene
from hexterra.viewer.controller import Controller
from hexterra.viewer.edits import carry_over
from hexterra.viewer.origin import Origin
from hexterra.viewer.pacing import Pacer
from hexterra.viewer.picture import Picture, Request

WATCH_S = 0.3
"""How often to call `watch`."""

_SHARPEN_S, _SUPERSAMPLE_S = 0.15, 0.6  # How long the view must have been still.


class Session:
    """Draws small pictures while anything changes, better ones at rest, and then none.

    Attributes:
        frozen: The camera that chooses the level of detail, if it is not the live one.
        split: The share of the width that is tiled plainly, or None.
        supersample: Of the picture at rest.
        picture: The latest one.
        message: What was last saved or reloaded.
        error: Why the last of those failed, or "".
    """

    def __init__(
        self,
        scene: Scene,
        camera: Camera,
        size: Size,
        *,
        lod: Lod = TWO_PIXELS,
        show: str = "shaded",
        supersample: int = 2,
        origin: Origin | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._renderer = Renderer(size, lod)
        self.size, self.lod, self.show = size, lod, show
        self.supersample = check_integer("supersample", supersample, 1, 4)
        self.origin, self.clock = origin, clock
        self.controller = Controller(scene, camera, clock)
        self.frozen: Camera | None = None
        self.split: float | None = None
        self.picture: Picture | None = None
        self.message = self.error = ""
        self._home, self._pacer = camera, Pacer()
        # What the view has changed, such as the overview's walls or a map's sun. It is not saved.
        self._of_view = {
            name: getattr(scene, name)
            for name in ("block", "curvature", "sun")
            if origin and getattr(scene, name) != getattr(origin.scene, name)
        }
        self._saved_to: Path | None = None
        self._refining: Iterator[Picture] | None = None
        self._failed: Request | None = None
        self._changed_at = clock()

    @property
    def scene(self) -> Scene:
        """What is shown, with every edit."""
        return self.controller.scene

    @scene.setter
    def scene(self, scene: Scene) -> None:
        check_type("The scene", scene, Scene, "a Scene, such as Scene(Terrain.open(path))")
        self.controller.scene = scene
        self.camera = self.camera  # The ground may have risen.

    @property
    def camera(self) -> Camera:
        """Where it is seen from."""
        return self.controller.camera

    @camera.setter
    def camera(self, camera: Camera) -> None:
        check_type("The camera", camera, Camera, "a Camera")
        self.controller.camera = camera

    @property
    def show(self) -> str:
        """The shaded picture, or one of its inputs."""
        return self._show

    @show.setter
    def show(self, show: str) -> None:
        self._show = check_choice("show", show, SHOW_MODES)

    @property
    def request(self) -> Request:
        """What a picture taken now would show."""
        return Request(
            self.scene, self.camera, self.size, self.lod, self.show, self.frozen, self.split is not None
        )

    def go_home(self) -> None:
        """Return to the first view."""
        self.controller.mode, self.camera = "orbit", self._home

    def due_in(self) -> float | None:
        """Seconds until there is drawing to do. None while the best picture is showing."""
        picture = self.picture
        if self._failed == self.request:  # A request that failed is not retried.
            return None
        if picture is None or self._moves():
            return 0.0
        is_sharp = picture.size == self.size
        if is_sharp and (picture.supersample >= self.supersample or self.controller.is_dragging):
            return None
        return max(self._changed_at + (_SUPERSAMPLE_S if is_sharp else _SHARPEN_S) - self.clock(), 0.0)

    def plan(self) -> Callable[[], Picture] | None:
        """The drawing that is due, which returns the latest picture. Do it, on any thread, before more."""
        if self.due_in() != 0:
            return None
        self.controller.advance()
        request, last, moves = self.request, self.picture, self._moves()
        if last is None or moves or last.size != self.size:
            self._refining = None
        elif self._refining is None:
            self._refining = last.refining(self._renderer, self.supersample)
        refining, size = self._refining, self._pacer.size(self.size) if moves else self.size
        # Pages pay only while one scene is seen from a moving camera.
        is_flight = moves and last is not None and last.request.scene is request.scene and self.split is None

        def draw() -> Picture:
            self._failed = request  # Until it succeeds.
            self._renderer.cache = is_flight
            picture = next(refining) if refining else request.take(self._renderer, size, 1)
            self._failed = None
            if picture is not last:
                self.picture, self._refining = picture, None
            if moves:
                self._pacer.record(size, picture.seconds)
                self._changed_at = self.clock()
            return picture

        return draw

    def watch(self) -> bool:
        """Reload the scene if its files have changed. Returns whether they had."""
        origin = self.origin
        if origin is None or not origin.has_settled():
            return False
        self.attempt(lambda: self._reload(origin))
        return True

    def attempt(self, action: Callable[[], object]) -> None:
        """Do something that the user asked for, and show its error instead of raising it."""
        try:
            action()
        except HexterraError as error:
            self.report(error)

    def report(self, news: str | HexterraError) -> None:
        """Set the message or the error."""
        self.message, self.error = (news, "") if isinstance(news, str) else ("", str(news))

    @property
    def scene_path(self) -> Path:
        """Where a scene is saved unless a path is given: a new file, and from then on that one."""
        file = self.origin and self.origin.scene_file
        return self._saved_to or free_path(file.with_suffix("") if file else self._stem, ".toml")

    def save_picture(self, path: StrPath | None = None) -> Path:
        """Write the view at its best, by default to a new PNG file in the working folder."""
        with Renderer(cache=False) as renderer:  # The session's own may be busy on another thread.
            picture = self.request.take(renderer, self.size, self.supersample)
        saved = picture.split_at(self.split).save(free_path(self._stem, ".png") if path is None else path)
        self.report(f"Saved {saved}")
        return saved

    def save_scene(self, path: StrPath | None = None, *, overwrite: bool = False) -> Path:
        """Write the scene with the view as one more camera. That file is then the one that is watched."""
        check_flags(overwrite=overwrite)
        saved = self._save(
            as_path(self.scene_path if path is None else path), self.camera, overwrite=overwrite
        )
        self.report(f"Saved {saved}")
        return saved

    def save_keyframe(self) -> None:
        """Add the view and the sun to the scene's keyframes, and save the scene if it came from files."""
        keyframe = Keyframe(self.camera, self.scene.sun)
        if self.origin is None:
            self.scene, place = replace(self.scene, keyframes=[*self.scene.keyframes, keyframe]), "the scene"
        else:
            place = str(self._save(self.scene_path, keyframe))
        self.report(f"Added keyframe {len(self.scene.keyframes)} to {place}")

    def would_replace(self, path: StrPath) -> bool:
        """Whether a file is there that this session did not save."""
        own = self._saved_to and os.path.realpath(self._saved_to)
        return os.path.lexists(as_path(path)) and os.path.realpath(as_path(path)) != own

    def close(self) -> None:
        """Free what the session holds on the GPU. Drawing again brings it back."""
        self._renderer.close()
        self._renderer, self._refining = Renderer(), None

    @property
    def _stem(self) -> Path:
        paths = self.origin.paths if self.origin else []
        return Path((paths[0].stem if paths else "") or "landscape")

    def _moves(self) -> bool:
        return self.picture is None or self.picture.request != self.request or self.controller.is_travelling

    def _reload(self, origin: Origin) -> None:
        self.scene = carry_over(origin.scene, self.scene, origin.open())
        self.report("Reloaded")

    def _save(self, path: Path, addition: Camera | Keyframe, *, overwrite: bool = False) -> Path:
        from hexterra.viewer.saving import write_scene  # It needs tomlkit, which is an extra.

        if self.origin is None:
            raise OutputError(
                "A scene made in Python has no files to name; view a path to save a scene file."
            )
        if self.would_replace(path) and not overwrite:
            raise OutputError(f"{path} exists. Choose another name, or pass overwrite=True.")
        if self.origin.is_stale():
            self._reload(self.origin)
        of_view = {name: value for name, value in self._of_view.items() if getattr(self.scene, name) == value}
        own = {name: getattr(self.origin.scene, name) for name in of_view}
        write_scene(path, self.origin, replace(self.scene, **own), addition)
        self.origin, self._saved_to = Origin([path.resolve()], self.origin.permissions), path
        self.scene = replace(self.origin.scene, **of_view)
        return path
