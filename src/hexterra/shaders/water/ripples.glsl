// The wind's ripples, and the direction in which they reflect a ray.

#include <SeaBlock>
#include "common/pixel.glsl"
#include "materials/noise.glsl"
#include "terrain/grid.glsl"
#include "water/level.glsl"

const vec3 UP = vec3(0.0, 0.0, 1.0);

struct Ripples {
    vec2 slope;
    float unseen_slope;  // The standard deviation of those that are too small to see.
    float noise;         // Of about a metre, with a standard deviation of 1.
};

// 1 on an open sea, and 0 on sheltered water.
float exposure_to_wind(vec3 point_eye) {
    return abs(eye_z + point_eye.z - sea_level_m * exaggeration) < 0.5 + 1e-5 * length(point_eye) ? sea_openness : 0.0;
}

// The surface's normal without ripples, as it is drawn round the planet.
vec3 level_normal(vec3 point_eye) {
    vec2 lean = CURVATURE == 1 ? 2.0 * planet_bend * point_eye.xy : vec2(0.0);
#if WATER_SLOPES
    // A rise that is steeper than any river leads to another body, or to dry ground.
    vec2 post = post_under(point_eye), step_posts = vec2(0.25 / sheet_posts_per_post, 0.0);
    float own_m = read_sheet(post).x;
    vec2 rises = (vec2(read_sheet(post + step_posts).x, read_sheet(post + step_posts.yx).x) - own_m) / (step_posts.x * cell_m);
    lean -= own_m > flood_level_m ? exaggeration * rises * step(abs(rises), vec2(0.3)) : vec2(0.0);
#endif
    return CURVATURE + WATER_SLOPES > 0 ? normalize(vec3(lean, 1.0)) : UP;
}

// The slope east and north, and two noises. Each has a standard deviation of 1.
vec4 read_waves(vec2 uv, Footprint footprint, float tile_m) {
    return 8.0 * (sample_map(noise_map, map_filter(NOISE_SLOT, footprint, 1.0 / tile_m), uv, mat3x2(1.0)) - ZERO_SLOPE);
}

// Three scales, each warped by the one above so that it does not repeat. Each fades out before its crests shrink
// to a pixel, so none sparkles.
Ripples read_ripples(Pixel pixel, float wind) {
    const vec3 TILE_M = vec3(8.0, 64.0, 1300.0);
    Footprint footprint = pixel_footprint(pixel.size_m, pixel.direction, UP);
    // At a grazing angle the ripples are filtered for more of the pixel's length than the ground is.
    footprint.width_m *= inversesqrt(sqrt(max(abs(pixel.direction.z), 0.01)));
    vec3 fades = 1.0 - smoothstep(0.012, 0.06, footprint.width_m / TILE_M);

    // The two small tiles divide 64 m, so they can be counted from a nearby point.
    vec2 near_m = vec2(eye_anchor.xy & 63) + eye_from_anchor.xy + pixel.point_eye.xy, tiles = (eye_xy + pixel.point_eye.xy) / TILE_M.z;
    vec4 swell = read_waves(tiles + 0.4 * sin(tiles.yx * vec2(0.83, 1.21)), footprint, TILE_M.z);
    vec2 warp = 0.3 * sin(tiles.yx * vec2(27.0, 23.0));
    vec4 waves = read_waves(near_m / TILE_M.y + warp, footprint, TILE_M.y);
    vec4 ripples = read_waves(near_m / TILE_M.x + 0.013 * waves.zw + 7.0 * warp, footprint, TILE_M.x);

    vec3 slopes = mix(vec3(0.008, 0.002, 0.0), vec3(0.075, 0.055, 0.012), wind), seen = slopes * fades;
    vec2 slope = seen.x * ripples.xy + seen.y * waves.xy + seen.z * swell.xy;
    vec2 noise = vec2(0.8 * fades.x * ripples.z + 0.6 * fades.y * waves.z, fades.z * swell.w);
    // Gusts ruffle some stretches of a lake, and leave the rest as a mirror.
    float gust = mix(0.6 + 2.4 * smoothstep(0.3, 1.8, noise.y), clamp(1.0 + 0.16 * noise.y, 0.5, 1.4), wind);
    vec3 unseen = slopes * (1.0 - 0.7 * fades);
    return Ripples(gust * slope, gust * sqrt(dot(unseen, unseen) + 0.004 * wind * wind * (1.0 - fades.x)), noise.x);
}
