"""What hex-tiling costs against plain tiling, and baking against a frame."""

from collections.abc import Callable, Iterator

from benchmarks.harness import Bench, Row, median_ms, medians_ms


def field_ms(size: tuple[int, int]) -> tuple[float, ...]:
    """A frame filled with rock, all near enough for its colour and normal maps: hex-tiled, then plain."""
    import numpy as np

    import hexterra as ht

    def field(tiling: ht.Tiling | None) -> Callable[[int], object]:
        rock, renderer = ht.Material.builtin("rock", tiling=tiling), ht.Renderer(size)
        scene = ht.Scene(ht.Terrain(np.zeros((65, 65)), 10), [ht.Layer(rock)])
        return lambda y: renderer.render(scene, ht.Camera((0, y, 6), (0, y + 8, 0)))

    return medians_ms([field(ht.Tiling()), field(None)], range(21))


def bake_ms(side: int) -> float:
    import hexterra as ht

    rock = ht.Material.builtin("rock")
    return median_ms(lambda _: ht.bake(rock, tiles=8, size=side), range(3))


def rows(bench: Bench) -> Iterator[Row]:
    hex_ms, plain_ms = bench.run(field_ms, bench.size)
    yield Row("Hex-tiled frame", "a field of rock", "plain tiling", (hex_ms, plain_ms), "ms")
    side = 256 if bench.small else 2048
    each_ns = 1e6 * bench.run(bake_ms, side) / side**2, 1e6 * hex_ms / (bench.size[0] * bench.size[1])
    yield Row("Baking, each pixel", f"rock, {side} × {side}", "the hex-tiled frame", each_ns, "ns")
