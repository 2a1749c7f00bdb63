// What the geometry pass found at a pixel. Its twin is rendering/targets.py.

const int SKY = 0, FAR_GROUND = 1, NEAR_GROUND = 2, WALL = 3, WATER = 4, MODEL = 8;
