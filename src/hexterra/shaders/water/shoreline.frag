// Keeps the candidates that have ground below them, and writes their depth into the G-buffer.

#include <CandidateImageBlock>
#include <WaterPixel>
#include "terrain/sampling.glsl"
#include "water/bed.glsl"
#include "water/level.glsl"
#include "water/optics.glsl"

layout(location = 0) out float depth_out;
layout(location = 1) out vec2 water_out;  // See `water_pixels`.

const float FILM_M = 0.01;  // As in terrain/water/surface.py.
const float RIVER_STEP_M = 0.5;  // A flattened river falls in these steps, and the next one up is water too.

vec4 spline_weights(float t) {
    float s = 1.0 - t;
    return vec4(s * s * s, 4.0 + t * t * (3.0 * t - 6.0), 4.0 + s * s * (3.0 * s - 6.0), t * t * t) / 6.0;
}

// The share of the 4 x 4 posts around a place that are under water, as a cubic B-spline. Flat water that ended at
// its last post would have the outline of a staircase, so it ends at a contour of this.
float submerged_share(vec2 post, float size_m, float surface_m, float deepest_m) {
    Tile tile = tile_for(post, size_m);
    ivec2 cell = min(ivec2(post_in(tile, post)), level_last_post(tile.level) - 1);
    vec2 across = post_in(tile, post) - vec2(cell);
    vec4 along_x = spline_weights(across.x), along_y = spline_weights(across.y);
    float share = 0.0;
    for (int column = 0; column < 4; column++) {
        for (int row = 0; row < 4; row++) {
            vec2 texel = texelFetch(tile_heights, cell + tile.offset + ivec2(column, row) - 1, 0).rg;
            float depth_m = surface_m - texel.x;
            float highest_m = FILM_M + (deepest_m < 1.0 && fract(texel.x / RIVER_STEP_M) == 0.0 ? RIVER_STEP_M : 0.0);
            bool is_under = HOLES == 1 && texel.y > 0.0 || depth_m > -highest_m && depth_m < deepest_m;
            share += is_under ? along_x[column] * along_y[row] : 0.0;
        }
    }
    return share;
}

void main() {
    vec2 candidate = texel_at(water_candidates, gl_FragCoord.xy).rg;
    bool is_side = candidate.x < 0.0;
    float depth_m = abs(candidate.x), size_m = pixel_m(depth_m);
    vec3 point_eye = pixel_point_eye(gl_FragCoord.xy, depth_m);
    vec2 post = post_under(point_eye), ground = read_elevation(post, size_m, true);
    vec3 sheet = read_sheet(post);
    bool is_beyond = OPEN_SEA == 1 && any(greaterThan(abs(eye_xy + point_eye.xy), half_size_m));
    float surface_m = max(flood_level_m, sheet.x), bed_m = surface_m - ground.x + FILM_M;
    bed_m = ground.y > 0.0 || surface_m == NO_WATER_M ? bed_m : max(bed_m, 0.3);

#if ESTIMATED_DEPTHS
    bool is_flat = sheet.y > 0.0 && sheet.x > flood_level_m;
    float share = submerged_share(post, size_m, surface_m, is_flat ? sheet.y : 1e9);
    // Where level ground goes on past the sheet, the water still ends at a shore.
    share = is_flat && ground.y > 0.0 ? min(share, sheet.z) : share;
    // From afar the shallows are within one pixel, and the outline is the posts' own.
    float first_share = mix(0.78, 0.5, smoothstep(0.15, 0.6, size_m / cell_m.x));
    // Where the ground lies well under the surface, the water is no flat, and may be a single post wide.
    first_share = bed_m < sheet.y ? mix(first_share, 0.05, smoothstep(0.6, 1.5, bed_m)) : first_share;
    float inward = (share - first_share) / (1.0 - first_share);
    float least_m = is_flat ? min(0.1 * cell_m.x + 1.0, 4.0) : 0.0;
    float unmeasured_m = inward * abs(inward) * (least_m + inward * inward * estimated_depth_m(post));
    bool is_dry_flat = is_flat && inward < 0.0 && ground.y > 0.0;
    // At a river's step the curved ground stands above the sheet, which is straight from post to post.
    float awash_m = is_flat ? RIVER_STEP_M * smoothstep(0.74, 0.88, share) : 0.0;
    bed_m = bed_m < -awash_m ? bed_m : is_dry_flat ? -FILM_M : max(bed_m, unmeasured_m);
#endif
#if OPEN_SEA
    bed_m = open_sea_depth_m(point_eye, is_beyond && abs(surface_m - sea_level_m) > 0.6 ? -sea_depth_m : bed_m);
#endif

    // Under dry ground, the water can be seen only through a hole or past the terrain's edge.
    float gap_m = (candidate.y - depth_m) * abs(pixel_ray(gl_FragCoord.xy).z);
    bool has_ground_behind = candidate.y < 1e29;
    bool is_seen_under = !is_side && !is_beyond && ground.x > surface_m && (HOLES == 1 ? gap_m > 2.0 * ground_error_px * size_m : OPEN_SEA == 1 && !has_ground_behind);
    // A block's walls go on under a hole.
    float under_m = surface_m - (eye_z + point_eye.z) / exaggeration;
    bool is_wall = is_side && under_m > bed_m;
    if (bed_m < 0.0 && !is_seen_under || is_wall && BLOCK == 0) discard;

    bed_m = bed_m < 0.0 ? 3.0 : bed_m;
    bool is_clear = has_ground_behind && ground.y > 0.0 && !is_beyond && !is_seen_under && bed_visibility(bed_m, size_m) > 0.0;
    int kind = is_wall ? WATERPIXEL_WALL : is_side ? WATERPIXEL_SIDE : is_clear ? WATERPIXEL_CLEAR : WATERPIXEL_OPAQUE;
    depth_out = depth_m;
    bool is_estimated = bed_m > 2.0 * (surface_m - ground.x) + 1.0;
    water_out = vec2(kind, min(is_side ? under_m : bed_m, 6e4) * (is_estimated ? -1.0 : 1.0));
}
