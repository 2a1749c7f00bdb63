"""`hexterra doctor`."""

import typer


def doctor() -> None:
    """Name the graphics driver and draw a test frame, or say what to install."""
    from hexterra.rendering.checkup import checkup

    for label, text in checkup():
        typer.echo(f"{label:<10}{text}")
