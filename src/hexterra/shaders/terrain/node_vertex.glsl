// Displaces a vertex of a node of the quadtree. A node is a fan of triangles around its middle vertex, so its
// triangles lie within its parent's. A vertex that the parent lacks morphs in from the parent's triangles; on
// an edge it does so by the edge's own amount, which both sides share.

#include "displacement/height_pages.glsl"
#include "terrain/emit_vertex.glsl"

// `step` is the vertex's place in the node, from 0 to 2 east and south.
void emit_node_vertex(ivec4 place, ivec2 tile_offset, vec2 morphs, vec4 edges, ivec2 step) {
    int level = place.x;
    ivec2 vertex = place.yz + step;
    vec2 amounts = vec2(step.x == 0 ? edges.x : step.x == 2 ? edges.z : morphs.x, step.y == 0 ? edges.y : step.y == 2 ? edges.w : morphs.x);
    float amount = min(amounts.x, amounts.y);
    // The node is one cell of its parent, whose diagonal runs from north-west to south-east if this holds.
    bool is_even = ((place.y ^ place.z) & 2) == 0;

#if DISPLACED
    // Each level is filtered to its own spacing, so the parent's vertices morph too, by the least of the
    // nodes that share them.
    amount = step == (place.yz & 2) ? min(amount, morphs.y) : amount;
    ivec2 reach = ivec2(vertex.x & 1, (vertex.y & 1) * (is_even || (vertex.x & 1) == 0 ? 1 : -1));
    HeightPage own = height_page(tile_offset.x, place.yz), parent = height_page(tile_offset.y, place.yz >> 1);
    precise vec4 coarse = 0.5 * (read_vertex(parent, vertex - reach >> 1) + read_vertex(parent, vertex + reach >> 1));
    precise vec4 ground = amount * read_vertex(own, vertex) + (1.0 - amount) * coarse;
    ivec2 cell = vertex >> -level;
    result.displacement = ground.yzw;
    emit(point_from_eye(cell, vec2(vertex - (cell << -level)) / float(1 << -level), ground.x, 0.0), level);
#elif WITHIN_CELLS
    vertex = min(vertex, last_post << -level);
    ivec2 cell = vertex >> -level;
    float spacing = 1.0 / float(1 << -level);
    vec2 in_cell = vec2(vertex - (cell << -level)) * spacing, reach = vec2(vertex & 1) * spacing;
    reach.y *= is_even || reach.x == 0.0 ? 1.0 : -1.0;
    Cell posts = read_cell(Tile(0, tile_offset), cell);
    precise float own = cell_rise(posts, in_cell);
    precise float parent = 0.5 * (cell_rise(posts, in_cell - reach) + cell_rise(posts, in_cell + reach));
    precise float rise = own + (1.0 - amount) * (parent - own);
    emit(point_from_eye(cell, in_cell, posts.base_z, rise), level);
#else
    Tile tile = Tile(level, tile_offset);
    vertex = min(vertex, level_last_post(level));
    ivec2 before = vertex & ~1, after = vertex + (vertex & 1);
    ivec2 post = min(vertex << level, last_post), start = min(before << level, last_post);
    // Halfway, except in a short last cell.
    vec2 across = vec2(post - start) / vec2(max(min(after << level, last_post) - start, 1));
    float own = read_post(tile, vertex).x;
    precise vec4 corners = vec4(
        read_post(tile, before).x,
        read_post(tile, ivec2(after.x, before.y)).x,
        read_post(tile, ivec2(before.x, after.y)).x,
        read_post(tile, after).x
    ) - own;
    // The weight of the south-east corner decides the rest.
    float last = is_even ? min(across.x, across.y) : max(across.x + across.y - 1.0, 0.0);
    precise float parent = corners.x + (corners.y - corners.x) * (across.x - last)
                         + (corners.z - corners.x) * (across.y - last) + (corners.w - corners.x) * last;
    precise float rise = (1.0 - amount) * parent;
    emit(point_from_eye(post, vec2(0.0), own, rise), level);
#endif
}
