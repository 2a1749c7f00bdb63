// The smooth surface through the posts. Its twin is terrain/pyramid/surface.py.

#include "terrain/tiles.glsl"

// A Catmull-Rom tangent, limited so that the curve does not ring (Fritsch and Carlson 1980, "Monotone
// Piecewise Cubic Interpolation"). A difference that touches a post with no data gives way to the other.
vec4 limited_tangent(vec4 before, vec4 after, vec4 has_before, vec4 has_after) {
    precise vec4 a = before * has_before + after * has_after * (1.0 - has_before);
    precise vec4 b = after * has_after + a * (1.0 - has_after);
    precise vec4 tangent = clamp(0.5 * (a + b), 3.0 * min(max(a, b), 0.0), 3.0 * max(min(a, b), 0.0));
    return tangent;
}

// A bicubic Hermite patch. Each vector holds a cell's north-west, north-east, south-west and south-east.
struct Cell {
    float base_z;  // The north-west post's elevation; `rise` is measured from it.
    vec4 rise, du, dv, duv;
    float has_data;
};

// The cell's first post must lie on the terrain. A slot repeats the terrain's edge past it, and those posts have no data.
Cell read_cell(Tile tile, ivec2 cell) {
    bvec2 has_before = greaterThan(cell, ivec2(0)), has_after = lessThan(cell + 1, level_last_post(tile.level));
    bvec2 has_own = lessThan(cell, level_last_post(tile.level));
    vec4 columns = vec4(has_before.x, 1.0, has_own.x, has_after.x), rows = vec4(has_before.y, 1.0, has_own.y, has_after.y);
    mat4 z, has;  // Indexed by column; each holds four rows.
    for (int column = 0; column < 4; column++) {
        for (int row = 0; row < 4; row++) {
            vec2 post = read_atlas(tile_heights, cell + tile.offset + ivec2(column, row) - 1).rg;
            z[column][row] = post.x;
            has[column][row] = columns[column] * rows[row] * (HOLES == 1 ? 1.0 - post.y : 1.0);
        }
    }
    precise vec4 west = limited_tangent(z[1] - z[0], z[2] - z[1], has[0] * has[1], has[1] * has[2]);
    precise vec4 east = limited_tangent(z[2] - z[1], z[3] - z[2], has[1] * has[2], has[2] * has[3]);

    // The same four corners, and the posts north and south of each.
    #define ROWS(w, e, rows) vec4(w.rows, e.rows).xzyw
    vec4 here = ROWS(z[1], z[2], yz), has_here = ROWS(has[1], has[2], yz), du = ROWS(west, east, yz);
    vec4 has_north = ROWS(has[1], has[2], xy) * has_here, has_south = ROWS(has[1], has[2], zw) * has_here;
    return Cell(
        here.x,
        here - here.x,
        du,
        limited_tangent(here - ROWS(z[1], z[2], xy), ROWS(z[1], z[2], zw) - here, has_north, has_south),
        limited_tangent(du - ROWS(west, east, xy), ROWS(west, east, zw) - du, has_north, has_south),
        has_here.x * has_here.y * has_here.z * has_here.w
    );
}

// The weights of the two ends' values, then of their tangents.
vec4 hermite_weights(float t) {
    precise float rise = t * t * (3.0 - 2.0 * t);
    precise vec4 weights = vec4(1.0 - rise, rise, t * (1.0 - t) * (1.0 - t), t * t * (t - 1.0));
    return weights;
}

// The height above `base_z`, at a place from 0 to 1 across the cell.
float cell_rise(Cell cell, vec2 across) {
    vec4 u = hermite_weights(across.x), v = hermite_weights(across.y);
    precise vec4 parts = (cell.rise * u.xyxy + cell.du * u.zwzw) * v.xxyy
                       + (cell.dv * u.xyxy + cell.duv * u.zwzw) * v.zzww;
    precise float rise = (parts.x + parts.y) + (parts.z + parts.w);
    return rise;
}
