"""The changes that the viewer makes to a scene."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from hexterra.materials.material import Material, Tiling
from hexterra.scene.scene import Scene


def with_tiling(scene: Scene, tiling_of: Callable[[Material], Tiling | None]) -> Scene:
    """The scene with each material's tiling chosen anew. What shared a material still does."""
    materials = {thing.material for thing in (*scene.layers, *scene.models) if thing.material}  # type: ignore[attr-defined]
    changed = {old: replace(old, tiling=new) for old in materials if (new := tiling_of(old)) != old.tiling}

    def retiled(thing: Any) -> Any:
        return replace(thing, material=changed[thing.material]) if thing.material in changed else thing

    return replace(scene, layers=list(map(retiled, scene.layers)), models=list(map(retiled, scene.models)))


def with_layer(scene: Scene, index: int, **changes: Any) -> Scene:
    """The scene with some attributes of one layer changed."""
    layers = list(scene.layers)
    layers[index] = replace(layers[index], **changes)
    return replace(scene, layers=layers)


def carry_over(before: Scene, edited: Scene, after: Scene) -> Scene:
    """`after`, with the edits that were made to `before`, wherever those two agree."""
    scene = _merged(before, edited, after, "sun", "haze", "shadows", "block")
    if not _material_names(before) == _material_names(edited) == _material_names(after):
        return scene
    versions = list(zip(before.layers, edited.layers, after.layers, strict=True))
    tilings = {
        c.material: _merged(a.material, b.material, c.material, "tiling").tiling for a, b, c in versions
    }
    scene = replace(scene, layers=[_merged(*layers, "height", "slope") for layers in versions])
    return with_tiling(scene, lambda material: tilings.get(material, material.tiling))


def _material_names(scene: Scene) -> list[str]:
    return [layer.material.name for layer in scene.layers]


def _merged(before: Any, edited: Any, after: Any, *names: str) -> Any:
    untouched = [name for name in names if getattr(before, name) == getattr(after, name)]
    return replace(after, **{name: getattr(edited, name) for name in untouched})
