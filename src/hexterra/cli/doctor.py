"""`hexterra doctor`."""

import typer

from hexterra.rendering.diagnostics import diagnose


def doctor() -> None:

    for label, text in diagnose():
        typer.echo(f"{label:<10}{text}")
