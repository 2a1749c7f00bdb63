"""Draw images/approach.webp: one approach to a ridge, in wireframe, under both level-of-detail rules."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import hexterra as ht
from hexterra.export.video.gif import write_animation
from hexterra.terrain.analysis.lookups import summit

SIZE, FRAMES, FRAME_MS = (300, 170), 20, 125

terrain = ht.generate(seed=7, posts=513)
width_m, top = terrain.size[0], summit(terrain, 0.6)
scene, away = ht.Scene(terrain, detail=0), np.array([-0.05, -0.3, 0.08]) * width_m
cameras = [
    ht.Camera(top + away * share, top - (0, 0, 0.02 * width_m), 35) for share in np.geomspace(1, 0.4, FRAMES)
]
rules = {"ErrorLod(10)": ht.ErrorLod(10), "DistanceLod": ht.DistanceLod(0.03 * width_m, 0.5 * width_m, 2, 24)}

pictures = [Image.new("RGB", (2 * SIZE[0] + 4, SIZE[1]), "white") for _ in cameras]
for column, (name, lod) in enumerate(rules.items()):
    with ht.Renderer(SIZE, lod, supersample=2) as renderer:
        for picture, camera in zip(pictures, cameras, strict=True):
            frame, left = renderer.render(scene, camera, show="wireframe"), column * (SIZE[0] + 4)
            picture.paste(Image.fromarray(frame.color), (left, 0))
            draw = ImageDraw.Draw(picture)
            draw.rectangle((left, 0, left + SIZE[0] - 1, 19), "#1b2430")
            draw.text((left + 6, 3), f"{name}: {frame.triangles:,} triangles", "white", font_size=12)
write_animation(
    Path(__file__).parent / "images" / "approach.webp", pictures, [FRAME_MS] * (FRAMES - 1) + [1000]
)
