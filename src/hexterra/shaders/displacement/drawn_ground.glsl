// The drawn ground at any place in a full-resolution tile.

#include <CellPartsBlock>
#include "displacement/displacement.glsl"
#include "terrain/sampling.glsl"

struct DrawnGround {
    GroundPoint measured;
    float displacement_m;
    float elevation_m;  // True, with the displacement.
    bool has_data;
};

// A post's world x and y. The cell's size comes in parts of few bits, whose products are exact, so a post gets
// the same bits from every page, and is as precise far from the origin as at it.
Position post_position(ivec2 post) {
    vec2 halves = vec2(2 * post - last_post);
    vec4 exact = halves.xyxy * half_cell_parts_m;
    return Position(ivec3(floor(exact.xy) + floor(exact.zw), 0), vec3(fract(exact.xy) + fract(exact.zw) + halves * half_cell_rest_m, 0.0));
}

// `beyond` goes on from that place, in cells, along the slope there.
DrawnGround drawn_ground(Tile tile, ivec2 cell, vec2 in_cell, vec2 beyond, float width_m) {
    const float STEP = 1.0 / 64.0;
    Cell posts = read_cell(tile, cell);
    float above_m = cell_rise(posts, in_cell);
    vec2 cubic_rise = (vec2(cell_rise(posts, in_cell + vec2(STEP, 0.0)), cell_rise(posts, in_cell + vec2(0.0, STEP))) - above_m) / (STEP * cell_m);
    above_m += dot(cubic_rise, beyond * cell_m);

    Position position = post_position(cell);
    float base_z = posts.base_z * exaggeration;
    position.anchor.z = int(floor(base_z));
    position.offset += vec3((in_cell + beyond) * cell_m, fract(base_z) + above_m * exaggeration);
    vec4 slopes = slopes_in_cell(tile, cell, in_cell);
    GroundPoint point = ground_point(position, vec2(cell) + in_cell, posts.base_z + above_m, slopes, round_footprint(width_m));
    float displaced_m = DISPLACEMENT == 1 ? displacement_m(point, min(point.rise, length(cubic_rise)), width_m) : 0.0;
    return DrawnGround(point, displaced_m, posts.base_z + (above_m + displaced_m / exaggeration), posts.has_data > 0.0);
}
