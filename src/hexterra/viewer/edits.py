"""The changes that the viewer makes to a scene."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

from hexterra.materials.material import Material, Tiling
from hexterra.options import options_of
from hexterra.scene.camera import Camera
from hexterra.scene.layer import Layer
from hexterra.scene.scene import Scene
from hexterra.scene.styles import StyleLayers


def with_materials(scene: Scene, changed: dict[Material, Material]) -> Scene:
    """The scene with some materials replaced, in every layer and model that has them."""

    def updated(things: Any) -> Any:
        if not any(thing.material in changed for thing in things):
            return things
        return [replace(thing, material=changed.get(thing.material, thing.material)) for thing in things]

    return replace(scene, layers=updated(scene.layers), models=updated(scene.models))


def with_tiling(scene: Scene, tiling_of: Callable[[Material], Tiling | None]) -> Scene:
    """The scene with a new tiling for each material."""
    materials = [layer.material for layer in scene.layers] + [m.material for m in scene.models if m.material]
    changed = {old: old.changed(tiling=new) for old in materials if (new := tiling_of(old)) != old.tiling}
    return with_materials(scene, changed)


def with_layer(scene: Scene, index: int, layer: Layer) -> Scene:
    """The scene with one layer replaced."""
    return replace(scene, layers=[*scene.layers[:index], layer, *scene.layers[index + 1 :]])


def carry_over(before: Scene, edited: Scene, after: Scene) -> Scene:
    """`after`, with each edit that was made to `before`, unless those two differ in that same value."""
    merged_by_id: dict[tuple[int, ...], Any] = {}  # What shared a material before still does afterwards.

    def merged(*versions: Any) -> Any:
        before, edited, after = versions
        if edited is before or isinstance(edited, StyleLayers | Camera):
            return after
        if isinstance(before, Hashable) and before == after:
            return edited
        if all(isinstance(each, tuple) for each in versions):
            is_same_list = _materials(before) == _materials(edited) == _materials(after)
            return tuple(map(merged, *versions)) if is_same_list and all(map(options_of, after)) else after
        if not (type(before) is type(edited) is type(after) and options_of(after)):
            return after
        if (key := tuple(map(id, versions))) not in merged_by_id:
            changes = {
                name: merged(*(getattr(each, name) for each in versions)) for name in options_of(after)
            }
            merged_by_id[key] = replace(after, **changes)
        return merged_by_id[key]

    return merged(before, edited, after)


def _materials(things: tuple[Any, ...]) -> list[str | None]:
    """The names of the materials, by which layers are matched between two versions of a scene."""
    return [thing.material.name if isinstance(thing, Layer) else None for thing in things]
