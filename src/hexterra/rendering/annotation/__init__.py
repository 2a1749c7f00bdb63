"""What is written on a finished picture: labels, legends, the title, the north arrow and the scale bar."""

from hexterra.scene.scene import Scene

ANNOTATED_MODES = "shaded", "albedo"


def is_annotated(scene: Scene, show: str, with_legend: bool) -> bool:
    """Whether there may be anything to write. If not, the rest of this package need not be imported."""
    asked_for = scene.title, scene.caption, scene.credit, scene.north_arrow, scene.scale_bar, scene.overlays
    return show in ANNOTATED_MODES and bool(any(asked_for) or (with_legend and scene.colormap))
