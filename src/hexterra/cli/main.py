"""The `hexterra` command. Command modules import the library only when they run."""

import sys

import typer

from hexterra.cli.fetch import fetch
from hexterra.cli.generate import generate
from hexterra.cli.info import info
from hexterra.cli.options import option_groups
from hexterra.cli.smooth import smooth
from hexterra.errors import HexterraError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def _hexterra() -> None:
    """Render terrain with hex-tiled materials and crack-free adaptive tessellation."""


for _command in (info, fetch, generate, smooth):
    app.command()(option_groups(_command))


def main() -> None:
    """Run the command, turning a user's error into one line and a non-zero exit."""
    try:
        app()
    except HexterraError as error:
        sys.exit(f"hexterra: {' '.join(str(error).split())}")
