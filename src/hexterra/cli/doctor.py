"""`hexterra doctor`."""

import typer


def doctor() -> None:
    """Name the graphics driver and draw a test frame, or say what to install."""
    from hexterra.rendering.diagnostics import diagnose

    for label, text in diagnose():
        typer.echo(f"{label:<10}{text}")
