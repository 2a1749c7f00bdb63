"""Hand a full-screen shader its uniforms as flat varyings.

llvmpipe 22 loads each uniform number afresh for every eight pixels, behind a bounds check, which
was a third of the cost of shading. It reads a flat varying for next to nothing.
"""

import re
from collections.abc import Mapping

_ROOM = 31 * 4  # Of llvmpipe's 32 vectors. They are packed here, because the linker's packing leaves gaps.
_DECLARATION = re.compile(
    r"^uniform (float|int|i?vec\d|mat\d) (\w+)(\[\w+\])?;(?!.*// Indexed)", re.MULTILINE
)
_MAIN = "void main() {"


def relay_uniforms(vertex: str, fragment: str, sizes: Mapping[str, tuple[int, int]]) -> tuple[str, str]:
    """Both stages' text with as many uniforms relayed as fit.

    `sizes` gives each uniform in use its count of elements, and of numbers in each. One that is declared
    with a comment starting "Indexed" is left alone: pixels pick their own element.
    """
    declared = {found[2]: found for found in _DECLARATION.finditer(fragment) if found[2] in sizes}
    used, declarations, packing, unpacking = 0, "", "", ""
    for name in sorted(declared, key=lambda name: sizes[name][0] * sizes[name][1]):
        (elements, numbers), (whole, kind, length) = sizes[name], declared[name].group(0, 1, 3)
        if used + elements * numbers > _ROOM:
            break
        declarations += whole
        fragment = fragment.replace(whole, whole.removeprefix("uniform "))
        to_bits, from_bits = ("", "") if kind[0] == "i" else ("floatBitsToInt", "intBitsToFloat")
        for element in range(elements):
            for part in _parts(f"{name}[{element}]" if length else name, kind, numbers):
                slot = f"relayed[{used // 4}][{used % 4}]"
                packing += f" {slot} = {to_bits}({part});"
                unpacking += f" {part} = {from_bits}({slot});"
                used += 1
    varying = f"ivec4 relayed[{used // 4 + bool(used % 4) or 1}];"
    return (
        vertex.replace(_MAIN, f"{declarations} flat out {varying} {_MAIN}{packing}"),
        fragment.replace(_MAIN, f"flat in {varying} {_MAIN}{unpacking}"),
    )


def _parts(value: str, kind: str, numbers: int) -> list[str]:
    """An expression for each number in a value."""
    if kind.startswith("mat"):
        side = int(kind[-1])
        return [f"{value}[{number // side}][{number % side}]" for number in range(numbers)]
    return [f"{value}[{number}]" for number in range(numbers)] if numbers > 1 else [value]
