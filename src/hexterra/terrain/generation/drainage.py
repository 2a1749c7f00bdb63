"""D8 flow routing on a grid, and sums along the flow paths.

Each post drains to one neighbour, so the paths form trees. Pointer jumping sums along them with whole-array
steps: after k jumps, each post points 2**k posts downstream.
"""

from dataclasses import dataclass

import numpy as np

_STEPS = np.array([(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)])
_LENGTHS = np.maximum(np.hypot(*_STEPS.T), 1).astype(np.float32)


@dataclass(frozen=True, slots=True)
class Drainage:
    """For each post, the flat index of the post it drains to, and the distance to that in cells.

    A pit or an outlet drains to itself.
    """

    receiver: np.ndarray
    length: np.ndarray

    @classmethod
    def of(cls, heights: np.ndarray, rng: np.random.Generator) -> "Drainage":
        """Drain each post to a lower neighbour, chosen at random with a bias toward the steepest.

        Always taking the steepest would leave straight channels at multiples of 45°.
        """
        side = len(heights)
        padded = np.pad(heights, 1, constant_values=np.inf)
        # One random field, read at eight offsets, is cheaper than eight fields.
        jitter = 0.25 + rng.random((side + 8, side + 8), np.float32)
        steepest = np.zeros_like(heights)
        choice = np.zeros(heights.shape, np.uint8)
        for index, (row, column) in enumerate(_STEPS[1:] + 1, start=1):
            drop = heights - padded[row : row + side, column : column + side]
            drop *= jitter[index : index + side, index * index % 9 :][:, :side]
            drop /= _LENGTHS[index]
            np.maximum(choice, (drop > steepest) * np.uint8(index), out=choice)
            np.maximum(steepest, drop, out=steepest)
        receiver = np.arange(side * side) + (_STEPS @ (side, 1)).take(choice.ravel())
        return cls(receiver, _LENGTHS.take(choice))

    @property
    def ends(self) -> np.ndarray:
        """True at pits and outlets."""
        return (self.receiver == np.arange(self.receiver.size)).reshape(self.length.shape)

    def area(self, jumps: int) -> np.ndarray:
        """Flow accumulation: the posts that reach each one in fewer than 2**`jumps` steps, with itself."""
        count = self.receiver.size
        # Pits and outlets drain to one extra entry, so that their flow is not counted again.
        pointer = np.append(np.where(self.ends.ravel(), count, self.receiver), count)
        area = np.ones(count + 1)
        for _ in range(jumps):
            area += np.bincount(pointer, area)
            pointer = pointer.take(pointer)
        return area[:-1].astype(np.float32).reshape(self.length.shape)

    def solve(self, own: np.ndarray, share: np.ndarray, start: np.ndarray, jumps: int) -> np.ndarray:
        """Solve x = `own` + `share` · x[receiver], taking x as `start` at ends and 2**`jumps` steps down."""
        ends = self.ends
        own, share = np.where(ends, 0, own).ravel(), np.where(ends, 1, share).ravel()
        pointer = self.receiver
        for _ in range(jumps):
            own += share * own.take(pointer)
            share *= share.take(pointer)
            pointer = pointer.take(pointer)
        return (own + share * start.take(pointer)).reshape(start.shape)


def fill_pits(heights: np.ndarray, cell: float, rng: np.random.Generator) -> np.ndarray:
    """Fill depressions until every post drains to the border. `cell` is in the unit of the heights.

    The method of Planchon and Darboux (2002): flood the land, then let the water out in sweeps.
    """
    # A random minimum slope makes channels meander across filled depressions.
    rise = cell * (0.0005 + 0.01 * rng.random(heights.shape, np.float32) ** 2)
    water = heights.copy()
    water[1:-1, 1:-1] = np.inf
    while True:
        before = water.copy()
        for turn in range(4):
            level, ground, step = (np.rot90(grid, turn) for grid in (water, heights, rise))
            for above, row, bed, up in zip(
                level, level[1:-1, 1:-1], ground[1:, 1:-1], step[1:, 1:-1], strict=False
            ):
                spill = np.minimum(np.minimum(above[:-2], above[2:]), above[1:-1]) + up
                np.minimum(row, np.maximum(bed, spill), out=row)
        if np.array_equal(water, before):
            return water
