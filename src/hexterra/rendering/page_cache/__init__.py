"""The page cache: a virtual texture of the ground's material, seen from above.

Each frame, a feedback pass finds the pages that it needs. Those that are missing are filled by `material()`,
in the slots of the least recently used. The page table then lists the frame's own pages and no others, so
that a picture does not depend on the ones before it.

After Widmark 2012, "Terrain in Battlefield 3", and
Chen 2015, "Adaptive Virtual Texture Rendering in Far Cry 4".
"""
