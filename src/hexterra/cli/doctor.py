"""`hexterra doctor`."""

import typer

from hexterra.rendering.diagnostics import diagnose


def doctor() -> None:
    """Print the report, a line at a time, so that a driver that crashes leaves the first lines."""
    for label, text in diagnose():
        typer.echo(f"{label:<10}{text}")
