"""The terrain on the GPU: its tiles of heights, its quadtree, and the patches that a view needs."""
