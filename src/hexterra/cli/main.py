"""The `hexterra` command. A command's module is imported only when it runs, so `--help` starts at once."""

import atexit
import codecs
import gc
import io
import signal
import sys
import warnings
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from hexterra.errors import HexterraError

# Each is the function of that name in the module of that name.
COMMANDS = {
    "render": "Draw a picture of a terrain, a scene file or a model.",
    "view": "Orbit, fly and walk through a terrain, a scene file or a model, in a window.",
    "fly": "Film an orbit, the scene file's keyframes, or a flight along a GPX, KML or GeoJSON track.",
    "dataset": "Write many views, each with its depth, normals, labels and camera.",
    "info": "Say what an elevation file holds, and what was assumed about it.",
    "fetch": "Download the heights of any place on land from Copernicus GLO-30.",
    "generate": "Make an eroded alpine landscape, 15 km square, and save its heights.",
    "mesh": "Export a terrain as a simplified mesh with baked textures.",
    "export": "Export a terrain's heightmap, layer weights and textures for Unity, Unreal or Godot.",
    "shader": "Write the hex-tiling as GLSL, or as a shader for Unity, Unreal or Godot.",
    "smooth": "Round off a low-poly model with curved PN-triangles.",
    "bake": "Write a large sheet of a texture set that does not repeat within itself, and tiles seamlessly.",
    "compare": "Show plain tiling beside hex-tiling, or a model's flat triangles beside PN-triangles.",
    "web": "Write a page on which to orbit a terrain or compare tilings, or a module for three.js.",
    "doctor": "Name the graphics driver and check what it draws, or say what to install.",
}


def load_command(name: str) -> Any:
    """Import a command, and make its flags."""
    from hexterra.cli.options import StrictCommand, with_flags  # It imports NumPy.

    single = typer.Typer(add_completion=False)
    function = getattr(import_module(f"hexterra.cli.{name}"), name)
    single.command(name, cls=StrictCommand, help=COMMANDS[name])(with_flags(function))
    return typer.main.get_command(single)


class _LazyGroup(TyperGroup):
    """Holds an empty stand-in for each command until it is run."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in COMMANDS:
            gc.disable()  # Imports make many objects and little garbage.
            try:
                self.commands[args[0]] = load_command(args[0])
            finally:
                gc.freeze()
                gc.enable()
        return super().resolve_command(ctx, args)


app = typer.Typer(
    cls=_LazyGroup,
    help="Render terrain with hex-tiled materials and crack-free adaptive tessellation.",
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _name, _summary in COMMANDS.items():
    app.command(_name, help=_summary)(lambda: None)


def main() -> None:
    """Run the command, turning a user's error into one line and a non-zero exit."""
    warnings.formatwarning = lambda message, *_, **__: f"hexterra: {message}\n"
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # So that half-written files are removed.
    # Garbage collection during imports and at exit would take a tenth of a still's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    codecs.register_error("hexterra", _substitute)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="hexterra")
    try:
        # On Windows, Typer expands wildcards only if it reads the arguments itself.
        sys.exit(app(None if sys.argv[1:] else ["--help"], "hexterra", standalone_mode=False))
    except HexterraError as error:
        _fail(str(error))
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        _fail(f"{error.format_message()} See `{context.command_path if context else 'hexterra'} --help`.", 2)
    except OSError as error:  # Such as a name that is too long, or a folder that may not be entered.
        _fail(f"{error.filename or 'The system says'}: {error.strerror or error}.")
    except MemoryError:
        _fail("Out of memory. Ask for a smaller picture, or crop the terrain with --bounds.")


def _substitute(error: Any) -> tuple[str, int]:
    """Text in place of the characters that the console cannot encode."""
    text = error.object[error.start : error.end].translate(str.maketrans("×−", "x-"))
    return text.encode("ascii", "backslashreplace").decode(), error.end


def _fail(message: str, status: int = 1) -> None:
    typer.echo(f"hexterra: {' '.join(message.split())}", err=True)
    sys.exit(status)
