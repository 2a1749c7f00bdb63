// Where the terrain's posts lie. A post is (column, row); level n keeps every 2^n-th post, and the last.

#include <GridBlock>
#include <GridViewBlock>
#include "common/view.glsl"

const float CUT_HAZE = 0.3;  // The full haze would wash out the block's cut sides.

ivec2 level_last_post(int level) {
    return (last_post + (1 << level) - 1) >> level;
}

// The fractional post under a point.
vec2 post_under(vec3 point_eye) {
    return clamp(vec2(eye_cell) + (eye_in_cell + point_eye.xy / cell_m), vec2(0.0), vec2(last_post));
}

// Whole cells and fractions are kept apart until the eye's are taken off, so no precision is lost far
// from the origin. Equal places give equal bits, whichever level they were counted in.
vec3 point_from_eye(ivec2 cell, vec2 in_cell, float post_elevation_m, float above_post_m) {
    precise vec3 point_eye = vec3(
        ((vec2(cell - eye_cell) + in_cell) - eye_in_cell) * cell_m,
        (post_elevation_m * exaggeration - eye_z) + above_post_m * exaggeration
    );
    return point_eye;
}

// The outward normal of the block's side that a point lies on.
vec3 side_normal(vec3 point_eye) {
    vec2 place = eye_xy + point_eye.xy, past = abs(place) - half_size_m;
    return past.x > past.y ? vec3(sign(place.x), 0.0, 0.0) : vec3(0.0, sign(place.y), 0.0);
}
