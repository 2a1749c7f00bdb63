"""Draw images/distances.webp: three kinds of land, each from four heights above the ground."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import hexterra as ht

SIZE = 800, 450
HEIGHTS_AND_PITCHES = (2, 0), (20, -4), (200, -9), (2000, -22)

heights = ht.generate().heights
# Each has a terrain, its look, a place, and the bearing to look along.
LANDS = [
    (ht.Terrain(heights, 15), {"style": "alpine", "sun": ht.Sun(255, 24)}, (310, -5240), 11),
    (
        ht.Terrain(0.2 * heights[::2, ::2], 40),
        {"style": "temperate", "sun": ht.Sun(115, 21), "clouds": 0.12, "water": 215},
        (-5720, -6560),
        357,
    ),
    (ht.Terrain(0.45 * heights, 15), {"style": "desert", "sun": ht.Sun(120, 22)}, (335, -3440), 15),
]

sheet = Image.new("RGB", (len(LANDS) * SIZE[0], len(HEIGHTS_AND_PITCHES) * SIZE[1]))
for column, (terrain, look, (x, y), bearing) in enumerate(LANDS):
    for row, (height_m, pitch) in enumerate(HEIGHTS_AND_PITCHES):
        eye = np.array([x, y, terrain.height_at(x, y) + height_m])
        ahead = np.sin(np.radians(bearing)), np.cos(np.radians(bearing)), np.tan(np.radians(pitch))
        frame = ht.render(terrain, ht.Camera(eye, eye + ahead), size=SIZE, **look)
        picture = Image.fromarray(frame.color)
        ImageDraw.Draw(picture).text(
            (10, 8), f"{height_m} m", "white", font_size=20, stroke_width=1, stroke_fill="black"
        )
        sheet.paste(picture, (column * SIZE[0], row * SIZE[1]))
sheet.save(Path(__file__).parent / "images" / "distances.webp", quality=88)
