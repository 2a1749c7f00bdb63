"""Find the files of a texture set in a folder or a zip."""

import warnings
import zipfile
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePath

from hexterra.errors import InputError
from hexterra.materials.io.names import IMAGE_SUFFIXES, is_image, parse_name

File = Path | zipfile.Path

MAX_ENTRIES = 10_000
_MAX_DEPTH = 4


def list_images(root: File) -> list[File]:
    """The images at the shallowest depth that has a named map, or failing that, every image."""
    folders, images, seen = [root], [], 0
    for _ in range(_MAX_DEPTH):
        entries: list[File] = list(islice((e for f in folders for e in f.iterdir()), MAX_ENTRIES + 1))
        seen += len(entries)
        if seen > MAX_ENTRIES:
            raise InputError(f"{root} holds over {MAX_ENTRIES} files; give the folder of one texture set.")
        level = sorted((e for e in entries if is_image(e.name) and e.is_file()), key=str)
        if any(parse_name(image.name).role not in (None, "unused") for image in level):
            return level
        images += level
        folders = [e for e in entries if not e.name.startswith((".", "__MACOSX")) and e.is_dir()]
    return images


def choose_maps(
    source: str, images: list[File], named: dict[str, File], convention: str | None
) -> dict[str, File]:
    """The file for each kind of map: the one in `named`, or the one of `images` whose name says so."""
    names = {image: parse_name(image.name) for image in images}
    colors = [image for image in images if names[image].role == "color"]
    if "color" in named:
        color = named["color"]
    else:
        color = _only(source, "color", colors or _unnamed_colors(source, images))

    # Where several sets or sizes share a folder, the colour map says which is meant.
    own = parse_name(color.name)
    if color in colors and len({names[image].before for image in colors}) > 1:
        images = [image for image in images if names[image].before == own.before]

    normals = ("directx", "normal", "opengl") if convention == "directx" else ("opengl", "normal", "directx")
    preferences = {
        "normal": normals,
        "roughness": ("roughness", "arm"),
        "occlusion": ("occlusion", "arm"),
        "height": ("height", "bump"),
    }
    images = [image for image in images if image not in named.values() or names[image].role == "arm"]
    exr_maps = [image for image in images if PurePath(image.name).suffix.lower() == ".exr"]
    images = [image for image in images if image not in exr_maps]
    chosen = {"color": color} | named
    for kind, roles in preferences.items():
        by_role = ([i for i in images if names[i].role == role] for role in roles)
        if kind not in named and (files := next(filter(None, by_role), None)):
            alike = [file for file in files if names[file] == replace(own, role=names[file].role)]
            chosen[kind] = _only(source, kind, alike or files, variant=own.rank[:1])
        elif kind not in named and (unread := [i.name for i in exr_maps if names[i].role in roles]):
            warnings.warn(f"{unread[0]} is left out, as EXR maps are not read. Give it as PNG.", stacklevel=1)
    return chosen


def _unnamed_colors(source: str, images: list[File]) -> list[File]:
    """Colour maps with no ending, such as `rock.png` alone or beside `rock_normal.png`.

    A preview, such as `Rock030.png` in `Rock030_1K-JPG`, is not one.
    """
    names = [parse_name(image.name) for image in images]
    sets = {f"{name.before} {name.after}".strip() for name in names if name.role not in (None, "unused")}
    colors = [i for i, n in zip(images, names, strict=True) if not n.role and (not sets or n.before in sets)]
    if not colors:
        raise InputError(
            f"{source} has no colour map; end an image's name in _color or _diff, or name one with color=."
        )
    return colors


def _only(source: str, kind: str, files: list[File], variant: tuple[int, ...] = ()) -> File:
    """The one map among `files`: in the colour map's `variant` if there is one, and in its best version."""
    names = {file: parse_name(file.name) for file in files}
    if len({(str(file.parent), name) for file, name in names.items()}) > 1:
        listed = ", ".join(file.name for file in files[:4]) + (", ..." if len(files) > 4 else "")
        raise InputError(f"{source} has {len(files)} {kind} maps ({listed}); name one with {kind}=.")

    def preference(file: File) -> tuple:
        rank = names[file].rank
        return rank[:1] != variant, rank, IMAGE_SUFFIXES.index(PurePath(file.name).suffix.lower())

    return min(files, key=preference)
