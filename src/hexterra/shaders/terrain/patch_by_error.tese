// Displaces a patch of the quadtree. A vertex that the parent lacks morphs in from the parent's
// surface; on an edge it does so by the edge's own amount, which both sides share.

layout(quads, equal_spacing, ccw) in;

#include "terrain/patch_vertex.glsl"

void main() {
    int level = place.x;
    ivec2 step = ivec2(round(patch_uv() * float(cells))), vertex = place.yz + step;
    float amount = step.x == 0 ? edges.x : step.y == 0 ? edges.y 
                 : step.x == cells ? edges.z : step.y == cells ? edges.w : morph;

#if WITHIN_CELLS
    vertex = min(vertex, last_post << -level);
    ivec2 cell = vertex >> -level;
    float spacing = 1.0 / float(1 << -level);
    vec2 in_cell = vec2(vertex - (cell << -level)) * spacing, reach = vec2(vertex & 1) * spacing;
    Cell posts = read_cell(Tile(0, tile_offset), cell);
    precise float own = cell_rise(posts, hermite_weights(in_cell.x), hermite_weights(in_cell.y));
    precise vec4 parent_u = 0.5 * (hermite_weights(in_cell.x - reach.x) + hermite_weights(in_cell.x + reach.x));
    precise vec4 parent_v = 0.5 * (hermite_weights(in_cell.y - reach.y) + hermite_weights(in_cell.y + reach.y));
    precise float rise = own + (1.0 - amount) * (cell_rise(posts, parent_u, parent_v) - own);
    emit(point_from_eye(cell, in_cell, posts.base_z, rise), level);
#else
    Tile tile = Tile(level, tile_offset);
    vertex = min(vertex, level_last_post(level));
    ivec2 before = vertex & ~1, after = vertex + (vertex & 1);
    ivec2 post = min(vertex << level, last_post), start = min(before << level, last_post);
    // Halfway, except in a short last cell.
    vec2 share = vec2(post - start) / vec2(max(min(after << level, last_post) - start, 1));
    float own = read_post(tile, vertex).x;
    precise vec4 corners = vec4(
        read_post(tile, before).x,
        read_post(tile, ivec2(after.x, before.y)).x,
        read_post(tile, ivec2(before.x, after.y)).x,
        read_post(tile, after).x
    ) - own;
    precise vec2 rows = corners.xz + (corners.yw - corners.xz) * share.x;
    precise float rise = (1.0 - amount) * (rows.x + (rows.y - rows.x) * share.y);
    emit(point_from_eye(post, vec2(0.0), own, rise), level);
#endif
}
