"""The features that draw the terrain: its surface, the walls of a block, and the land beyond its edge."""
