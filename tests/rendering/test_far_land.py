"""The land that stands in beyond a terrain's edge."""

import numpy as np

import hexterra as ht


def test_its_woods_are_as_fine_and_as_dark_as_the_terrains():
    waves = 10 * np.sin(np.arange(129) / 9)
    terrain = ht.Terrain(100 + waves + waves[:, None], 90)
    along_the_edge = ht.Camera((5760, -5000, 3000), (5760, 0, 100))
    frame = ht.render(terrain, along_the_edge, style="temperate", size=(320, 160), supersample=1)
    green = frame.color[40:, :, 1].astype(float)
    inside, beyond = green[:, :155], green[:, 165:]
    assert abs(np.diff(beyond)).mean() > 0.8 * abs(np.diff(inside)).mean()
    assert abs(beyond.mean() / inside.mean() - 1) < 0.1
