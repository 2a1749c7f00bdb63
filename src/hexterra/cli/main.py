"""The `hexterra` command. Command modules import the library only when they run."""

import atexit
import codecs
import gc
import io
import signal
import sys
import warnings
from typing import Any

import typer

from hexterra.cli.bake import bake
from hexterra.cli.compare import compare
from hexterra.cli.dataset import dataset
from hexterra.cli.doctor import doctor
from hexterra.cli.fetch import fetch
from hexterra.cli.fly import fly
from hexterra.cli.generate import generate
from hexterra.cli.info import info
from hexterra.cli.mesh import mesh
from hexterra.cli.options import StrictCommand, option_groups
from hexterra.cli.render import render
from hexterra.cli.smooth import smooth
from hexterra.cli.view import view
from hexterra.cli.web import web
from hexterra.errors import HexterraError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def _hexterra() -> None:
    """Render terrain with hex-tiled materials and crack-free adaptive tessellation."""


for _command in (render, view, fly, dataset, info, fetch, generate, mesh, smooth, bake, compare, web, doctor):
    app.command(cls=StrictCommand)(option_groups(_command))


def main() -> None:
    """Run the command, turning a user's error into one line and a non-zero exit."""
    warnings.formatwarning = lambda message, *_, **__: f"hexterra: {message}\n"
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # So that half-written files are removed.
    # Looking for cycles among the imports' objects, as they load and again at exit, is a tenth of a still.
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
