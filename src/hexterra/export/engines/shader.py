"""The renderer's hex-tiling, translated into each engine's shading language.

materials/hex_tiling.glsl and templates/texture.glsl are translated word by word. So they avoid what HLSL or
Godot lacks: struct constructors, a vector made from one scalar, vectors of booleans, matrices, `&`
between a vector and a scalar, implicit conversions, and names such as `triangle` and `step`.
Their textures are all named `image`.
"""

import re
import textwrap
from pathlib import Path
from string import Template

from hexterra.errors import OutputError
from hexterra.files.atomic import StrPath
from hexterra.files.outputs import write_outputs
from hexterra.files.paths import as_path
from hexterra.gpu.sources import SHADERS
from hexterra.materials.material import HEX_TILING

_ENGINES = {".glsl": "OpenGL", ".hlsl": "Unity", ".usf": "Unreal", ".gdshaderinc": "Godot"}
FORMATS = ", ".join(f"{suffix} for {engine}" for suffix, engine in _ENGINES.items())
_TEMPLATES = Path(__file__).with_name("templates")

_HLSL_FROM_GLSL = {
    r"\bvec(\d)": r"float\1",
    r"\bivec(\d)": r"int\1",
    r"\bmix\(": "lerp(",
    r"\bfract\(": "frac(",
    r"\binversesqrt\(": "rsqrt(",
    r"\bdFd([xy])\(": r"dd\1(",
    # A struct inside a function cannot hold a constant, and Unreal's code is such a struct.
    r"(?m)^const \w+ (\w+) = (.*);": r"#define \1 \2",
    # A texture and its sampler are two objects.
    r"\(image\b": "(image, image_sampler",
    r"\bsampler2D image\b": "Texture2D image, SamplerState image_sampler",
    r"\btextureGrad\(image, ": "image.SampleGrad(",
    r"\btextureLod\(image, ": "image.SampleLevel(",
}
# A struct or a constant, with the comment above it.
_DECLARATION = re.compile(r"(?m)^(?://.*\n)*(?:struct \w+ \{[^}]*\};|#define .*)\n\n")


def write_shader(path: StrPath) -> None:
    """Write the hex-tiling in the language that the file's suffix stands for."""
    target = as_path(path)
    if (suffix := target.suffix.lower()) not in _ENGINES:
        raise OutputError(f"Cannot write a shader as {path}; end its name with {FORMATS}.")
    write_outputs({target: shader_source(suffix).encode()})


def shader_source(suffix: str) -> str:
    """The text of the file with this suffix."""
    code = _glsl()
    if suffix in (".hlsl", ".usf"):
        for pattern, replacement in _HLSL_FROM_GLSL.items():
            code = re.sub(pattern, replacement, code)
    return _template(f"hex_tiling{suffix}").substitute(
        code=code,
        declarations="".join(_DECLARATION.findall(code)).strip(),
        methods=textwrap.indent(_DECLARATION.sub("", code), "    "),
    )


def _glsl() -> str:
    """The lattice, without its branches for baked sheets, and then the functions that read a texture."""
    lattice = (SHADERS / "materials/hex_tiling.glsl").read_text(encoding="utf-8")
    lattice = re.sub(r"(?s)#ifdef HEX_SHEET\n.*?(?:#else\n(.*?))?#endif\n", r"\1", lattice)
    lattice = re.sub(r"// For maintainers: .*\n", "", lattice)
    reading = _template("texture.glsl").substitute(
        rotation=float(HEX_TILING.rotation),
        exponent=HEX_TILING.exponent,
        contrast=HEX_TILING.contrast,
        keep_variance=str(HEX_TILING.keep_variance).lower(),
    )
    return f"{lattice}\n{reading}".strip()


def _template(name: str) -> Template:
    return Template((_TEMPLATES / name).read_text(encoding="utf-8"))
