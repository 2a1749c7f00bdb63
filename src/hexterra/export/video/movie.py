"""Write a stream of frames as a video, an animation or numbered pictures: whole, or not at all."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from hexterra.cameras.views import DEFAULT_SIZE, Size, check_size
from hexterra.errors import OutputError, check_number, import_extra
from hexterra.export.video.gif import check_animation_path, is_animation_path, write_animation
from hexterra.files.atomic import StrPath, atomic_write, write_files
from hexterra.files.images import picture_bytes
from hexterra.files.outputs import check_outputs
from hexterra.files.paths import as_path
from hexterra.files.signature import signed
from hexterra.rendering.frame import Frame

# The encoder shares the processor with the renderer, so these are its quick settings.
# Without cpu-independent, x264's AVX-512 code can encode the same frames differently from run to run.
_H264 = "libx264", {"preset": "veryfast", "crf": "18", "x264-params": "cpu-independent=1"}
_VP9 = "libvpx-vp9", {"deadline": "realtime", "cpu-used": "7", "row-mt": "1", "crf": "24", "b": "0"}
_CODECS = {".mp4": _H264, ".mov": _H264, ".mkv": _H264, ".webm": _VP9}
_STILLS = (".png", ".jpg")
_SUFFIXES = ", ".join([*_CODECS, ".gif", ".webp", *_STILLS])
_LONGEST_SIDE = 16384
_BT709, _SRGB_CURVE, _LIMITED_RANGE = 1, 13, 1  # Values of FFmpeg's colour enums.
_FASTEST_GIF_FPS = 50  # Browsers slow down anything faster.
_NUMBER = re.compile(r"%(0\d)?d")


@dataclass(frozen=True, slots=True)
class Movie:
    """Where frames go, at what size and rate. Get one from `Movie.at`."""

    path: Path
    size: Size
    fps: float

    @classmethod
    def at(cls, path: StrPath, size: Size | None, fps: float | None) -> "Movie":
        """Refuse a format that cannot be written here, and fit the size and the rate to one that can."""
        path = as_path(path)
        suffix = path.suffix.lower()
        size = None if size is None else check_size(size)
        fps = None if fps is None else check_number("fps", fps, 0.1, 1000)
        if is_animation_path(path):
            if (fps or 0) > _FASTEST_GIF_FPS:
                raise OutputError(
                    f"{path} cannot play {fps:g} frames a second; give at most {_FASTEST_GIF_FPS}."
                )
            return cls(path, size or (640, 360), fps or 25)
        width, height = size or DEFAULT_SIZE
        if suffix in _CODECS:
            codec = _CODECS[suffix][0]
            if codec not in import_extra("av", "video", f"Writing {path}").codecs_available:
                raise OutputError(
                    f"Cannot write {path}: this build of av has no {codec}. Choose another format."
                )
            if max(width, height) > _LONGEST_SIDE:
                raise OutputError(
                    f"Cannot write {path}: a video holds {_LONGEST_SIDE} pixels a side. Use .png."
                )
            width, height = width + width % 2, height + height % 2  # 4:2:0 chroma needs even sides.
        elif suffix not in _STILLS:
            raise OutputError(f"Cannot save frames as {path}; end its name with {_SUFFIXES}.")
        return cls(path, (width, height), fps or 30)

    @property
    def is_numbered(self) -> bool:
        """Whether each frame is a file of its own."""
        return self._suffix in _STILLS

    @property
    def encode(self) -> Callable[[Frame], Any]:
        """A picklable function that turns a frame into what `write` takes."""
        return partial(_encoded, self._suffix) if self.is_numbered else attrgetter("color")

    def files(self, count: int, inputs: Iterable[StrPath]) -> list[Path]:
        """The files for `count` frames. Refuses too many frames, or to replace one of the `inputs`."""
        if is_animation_path(self.path):
            check_animation_path(self.path, self.size, count)
        if not self.is_numbered:
            check_outputs([self.path], inputs)
            return [self.path]
        if (stale := self._numbered(count)).exists():
            raise OutputError(
                f"{stale} is left from a longer run, and would play after this one. Move those frames away."
            )
        paths = [self._numbered(index) for index in range(count)]
        if _NUMBER.search(self.path.name):  # The user has named every frame.
            check_outputs(paths, inputs)
        else:
            check_outputs([], inputs, derived=paths)
        return paths

    def write(self, frames: Iterable[Any]) -> None:
        """Write the results of `encode`."""
        if self._suffix in _CODECS:
            self._write_video(frames)
        elif self.is_numbered:
            write_files((self._numbered(index), encoded) for index, encoded in enumerate(frames))
        else:
            pictures = [Image.fromarray(color) for color in frames]
            ends_ms = 10 * np.rint(np.arange(len(pictures) + 1) * 100 / self.fps)  # GIF counts in hundredths.
            write_animation(self.path, pictures, np.diff(ends_ms).astype(int).tolist())

    @property
    def _suffix(self) -> str:
        return self.path.suffix.lower()

    def _numbered(self, index: int) -> Path:
        name = self.path.name
        if not _NUMBER.search(name):
            name = f"{self.path.stem}-%04d{self.path.suffix}"
        return self.path.with_name(_NUMBER.sub(lambda found: found[0] % index, name))

    def _write_video(self, colors: Iterable[np.ndarray]) -> None:
        import av
        from av.video.reformatter import VideoReformatter

        codec, options = _CODECS[self._suffix]
        rate = Fraction(self.fps).limit_denominator(1001)
        muxing = {"movflags": "+faststart"} if self._suffix in (".mp4", ".mov") else {}
        with atomic_write(self.path) as partial_path:
            try:
                with av.open(str(partial_path), "w", container_options=muxing) as file:
                    stream: Any = file.add_stream(codec, rate, dict(options))
                    encoder = stream.codec_context
                    (encoder.width, encoder.height), encoder.pix_fmt = self.size, "yuv420p"
                    # Without these tags a player guesses the colour space from the size.
                    encoder.colorspace, encoder.color_primaries = _BT709, _BT709
                    encoder.color_trc, encoder.color_range = _SRGB_CURVE, _LIMITED_RANGE
                    reformatter = VideoReformatter()
                    for color in colors:
                        frame = reformatter.reformat(
                            av.VideoFrame.from_numpy_buffer(color, "rgb24"),
                            format="yuv420p",
                            dst_colorspace=_BT709,
                            dst_color_range=_LIMITED_RANGE,
                        )
                        file.mux(stream.encode(frame))
                    file.mux(stream.encode())
            except av.FFmpegError as error:
                raise OutputError(
                    f"Cannot write {self.path}: {error.strerror}. Make room, or choose another size."
                ) from error


def _encoded(suffix: str, frame: Frame) -> bytes:
    return signed(picture_bytes(frame.color, suffix), suffix)
