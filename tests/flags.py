"""Parses a command line as the commands do, without running one."""

import typer

from hexterra.cli.options import with_flags
from hexterra.cli.source import SceneFlags


def parsed(line, flags=SceneFlags):
    results = []

    def command(given: flags):
        results.append(given)

    app = typer.Typer()
    app.command()(with_flags(command))
    app(line.split(), standalone_mode=False)
    return results[0]
