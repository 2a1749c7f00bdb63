"""`hexterra render`."""

import math
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from hexterra.cli.options import Given
from hexterra.cli.source import CameraFlags, SceneFlags, Source, open_source, own_flags
from hexterra.files.images import check_depth_path, check_picture_path
from hexterra.files.outputs import check_outputs
from hexterra.gpu.device import device
from hexterra.gpu.timing import recorded_passes
from hexterra.rendering import still
from hexterra.scene.camera import Camera


def render(
    source: Source = None,
    *,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The picture to write: .png, .jpg, .webp, .tif or .exr.")
    ],
    depth: Annotated[Path | None, typer.Option(help="Also write the depth: .tif, .npy or .png.")] = None,
    stats: Annotated[bool, typer.Option("--stats", help="Print the device, triangles and time.")] = False,
    picture: Annotated[Given, own_flags("Picture", still.render)],
    framing: CameraFlags,
    options: SceneFlags,
) -> None:

    started = time.perf_counter()
    size = picture["size"] if isinstance(picture.get("size"), tuple) else (1, 1)
    check_picture_path(output, size, transparent="transparent" in picture, linear=True)
    if depth is not None:
        check_depth_path(depth)
    check_outputs(outputs := [output] if depth is None else [output, depth], source or ())
    driver = device()

    scene = open_source(source, options)
    check_outputs(outputs, scene.files)
    opened = time.perf_counter()
    with ExitStack() as recording:
        passes = recording.enter_context(recorded_passes()) if stats else {}
        linear = ["linear"] if output.suffix.lower() == ".exr" else []
        frame = still.render(scene, outputs=linear, **framing, **picture)
    drawn = time.perf_counter()
    typer.echo(f"Wrote {frame.save(output, depth)}: {frame.depth.shape[1]} × {frame.depth.shape[0]}")
    if depth is not None:
        typer.echo(f"Wrote {depth}")
    if stats and (camera := frame.camera):
        typer.echo(f"Device     {driver.name}")
        typer.echo(f"Triangles  {frame.triangles:,}")
        typer.echo(f"Camera     {_camera_flags(camera)}")
        typer.echo(
            f"Time       {opened - started:.2f} s to open, {drawn - opened:.2f} s to draw, "
            f"{time.perf_counter() - drawn:.2f} s to save"
        )
        typer.echo(
            f"Passes     {', '.join(f'{name} {1e3 * spent:.0f} ms' for name, spent in passes.items())}"
        )


def _camera_flags(camera: Camera) -> str:
    """Those that give this camera again, and in brackets what they cannot say."""
    eye, target = (",".join(f"{metres:.2f}" for metres in point) for point in (camera.eye, camera.target))
    if camera.ortho_height or camera.lens != "pinhole":
        return f"--eye {eye} --target {target} ({'orthographic' if camera.ortho_height else camera.lens})"
    (right_x, right_y, _), _, (*_, rise) = camera.axes
    if abs(rise) > 0.9999:  # A rounded target would lose the heading.
        heading, pitch = math.degrees(math.atan2(-right_y, right_x)), math.degrees(math.asin(rise))
        return f"--eye {eye} --heading {heading:.2f} --pitch {pitch:.2f} --fov {camera.fov:.2f}"
    return f"--eye {eye} --target {target} --fov {camera.fov:.2f}"
