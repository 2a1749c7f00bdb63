"""What every shot of a batch shares, and how one shot is drawn."""

import io
import math
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from hexterra.cameras.paths.shots import Shot
from hexterra.cameras.views import Size
from hexterra.errors import DeviceError
from hexterra.files.file_grid import FileGrid
from hexterra.rendering.frame import Frame
from hexterra.rendering.renderer import Renderer, VideoRenderer, check_quality
from hexterra.rendering.settings import Cache
from hexterra.scene.lod import Lod
from hexterra.scene.scene import Scene

# Raise this with any change that makes the same job draw other pictures, as one that renews the goldens does.
_PICTURE_FORMAT = 14


def renderer_version() -> str:
    """Frames may go into one video or dataset only if they were drawn under the same value of this."""
    from importlib.metadata import version

    return f"{version('hexterra')}+{_PICTURE_FORMAT}"


@dataclass(frozen=True, slots=True)
class Job:
    """A scene and the settings to draw it with.

    Attributes:
        encode: Turns a frame into the shot's result. It runs in the process that drew the frame.
        cache: As for a `Renderer`. It is on if each shot is much like the one before.
        shots_per_pose: How many in a row show the same ground, as the two of a stereo pair do.
    """

    scene: Scene
    size: Size
    lod: Lod
    supersample: int
    show: str
    encode: Callable[[Frame], Any]
    outputs: tuple[str, ...] = ()
    cache: Cache = False
    legend: bool = False
    is_video: bool = False
    shots_per_pose: int = 1

    def __post_init__(self) -> None:
        check_quality(self.lod, self.supersample)

    @property
    def result_bytes(self) -> int:
        """The most that a result takes: the colour alone, or with depth, normals, labels and instances."""
        return self.size[0] * self.size[1] * (18 if self.outputs else 3)

    def renderer(self) -> Renderer:
        """A new renderer for this job."""
        kind = VideoRenderer if self.is_video else Renderer
        return kind(self.size, self.lod, self.supersample, cache=self.cache)

    def result(self, renderer: Renderer, shot: Shot) -> Any:
        """Draw and encode one shot."""
        frame = renderer.render(
            shot.staged(self.scene), shot.camera, show=self.show, outputs=self.outputs, legend=self.legend
        )
        return self.encode(frame)


@dataclass(frozen=True, slots=True)
class PickledJob:
    """A job on its way to a worker, which checks its own version before it unpickles the job."""

    content: bytes
    version: str

    @classmethod
    def of(cls, job: Job, most_bytes: float = math.inf) -> "PickledJob":
        """Raises PicklingError as soon as the job is found to take more than `most_bytes`."""
        file = _LimitedFile(most_bytes)

        class Pickler(pickle.Pickler):
            def reducer_override(self, value: Any) -> Any:
                if isinstance(value, FileGrid):  # Pickling one reads all of it into memory.
                    file.check_room(value.file_bytes)
                return NotImplemented

        Pickler(file, pickle.HIGHEST_PROTOCOL).dump(job)
        return cls(file.getvalue(), renderer_version())

    def load(self) -> Job:
        """The job, if this process would draw it as the sender does."""
        if self.version != renderer_version():
            raise DeviceError(f"A worker has hexterra {renderer_version()}; install {self.version} there.")
        return pickle.loads(self.content)


class _LimitedFile(io.BytesIO):
    def __init__(self, most_bytes: float) -> None:
        self._most_bytes = most_bytes

    def check_room(self, size: int) -> None:
        if self.tell() + size > self._most_bytes:
            raise pickle.PicklingError("the scene is too large to copy to each worker")

    def write(self, data: Any) -> int:
        self.check_room(memoryview(data).nbytes)
        return super().write(data)
