// The elevation of the water's surface. Its twins are in terrain/water/sheet.py and surface.py.

#include <WaterLevelBlock>

const float NO_WATER_M = -1e9;

// The surface of the bodies that have outlines; how far under it the ground may lie, or 0 for any depth; and the
// sheet's weight here, which falls from 1 at its last posts to 0.5 where it ends.
vec3 read_sheet(vec2 post) {
#if WATER_SHEET
    vec2 place = clamp(post * sheet_posts_per_post - sheet_first_post, vec2(0.0), sheet_last_texel), across = fract(place);
    ivec2 first = ivec2(place), last = ivec2(ceil(place));
    vec2 north_west = texelFetch(water_sheet, first, 0).rg, north_east = texelFetch(water_sheet, ivec2(last.x, first.y), 0).rg;
    vec2 south_west = texelFetch(water_sheet, ivec2(first.x, last.y), 0).rg, south_east = texelFetch(water_sheet, last, 0).rg;
    vec4 corners = vec4(north_west.x, north_east.x, south_west.x, south_east.x);
    vec4 shares = vec2(1.0 - across.x, across.x).xyxy * vec2(1.0 - across.y, across.y).xxyy;

    // Where two bodies meet, the one with most of the weight counts alone.
    vec2 pair = max(corners.xy, corners.zw);
    vec4 is_upper = step(max(pair.x, pair.y) - sheet_body_step_m, corners);
    vec4 is_counted = (dot(shares, is_upper) > 0.5 ? is_upper : 1.0 - is_upper) * step(0.5 * NO_WATER_M, corners);
    corners = mix(vec4(NO_WATER_M), corners, greaterThan(is_counted, vec4(0.0)));
    shares *= is_counted;
    pair = max(corners.xy, corners.zw);
    float total = dot(shares, vec4(1.0)), highest_m = max(pair.x, pair.y);
    vec2 sums = vec2(dot(shares, corners - highest_m), dot(shares, vec4(north_west.y, north_east.y, south_west.y, south_east.y)));
    return total > 0.5 ? vec3(vec2(highest_m, 0.0) + sums / total, total) : vec3(NO_WATER_M, 0.0, 0.0);
#else
    return vec3(NO_WATER_M, 0.0, 0.0);
#endif
}

// The true elevation of the surface at a post whose ground is at `ground_m`, or NO_WATER_M. The ground is under
// water if it is not above this. Near a shore the surface runs on under the ground.
float water_surface_m(vec2 post, float ground_m) {
#if WATER
    vec3 sheet = read_sheet(post);
    return max(flood_level_m, sheet.y > 0.0 && sheet.x - ground_m > sheet.y ? NO_WATER_M : sheet.x);
#else
    return NO_WATER_M;
#endif
}
