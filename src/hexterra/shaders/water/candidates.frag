// Finds where each ray first meets a water surface in front of the G-buffer. Whether the ground there is dry is
// left to shoreline.frag, which the depth written here confines to these pixels.

#include <CandidateBlock>
#include <GBufferBlock>
#include <SeaBlock>
#include "terrain/grid.glsl"
#include "water/level.glsl"

#if QUADS
in float quad_depth_m;
flat in vec2 quad;
#endif

out vec2 candidate;  // See `water_candidates`.

// Each of these gives a depth, or a negative number for a miss.
#if QUADS

float meet_quad(vec3 ray) {
    bool slopes = quad.y > 0.0;
    float depth_m = slopes ? quad_depth_m : level_depth_m(gl_FragCoord.xy, quad.x * exaggeration - eye_z);
    vec3 point_eye = pixel_point_eye(gl_FragCoord.xy, depth_m);
    float sheet_m = read_sheet(post_under(point_eye)).x, above_m = sheet_m * exaggeration - eye_z - point_eye.z;
    bool is_own = slopes ? sheet_m > NO_WATER_M : abs(sheet_m - quad.x) < 0.6;
    // A sloping quad only approaches its sheet.
    depth_m += slopes ? clamp(above_m / min(ray.z, -0.1), -0.1 * depth_m, 0.1 * depth_m) : 0.0;
    return is_own && all(lessThanEqual(abs(eye_xy + point_eye.xy), half_size_m)) ? depth_m : -1.0;
}

#else

float meet_sea() {
    float depth_m = level_depth_m(gl_FragCoord.xy, sea_level_m * exaggeration - eye_z);
    vec3 point_eye = pixel_point_eye(gl_FragCoord.xy, depth_m);
    bool is_inside = all(lessThanEqual(abs(eye_xy + point_eye.xy), half_size_m));
    bool is_own = sea_level_m == flood_level_m || abs(read_sheet(post_under(point_eye)).x - sea_level_m) < 0.6;
    return (is_inside ? is_own : OPEN_SEA == 1 && depth_m < sea_reach_m) ? depth_m : -1.0;
}

// Where the terrain's edge cuts through any body.
float meet_side(vec3 ray) {
    vec2 origin = eye_xy + pixel_point_eye(gl_FragCoord.xy, 0.0).xy, along = mix(ray.xy, vec2(1e-12), lessThan(abs(ray.xy), vec2(1e-12)));
    vec2 to_low = (-half_size_m - origin) / along, to_high = (half_size_m - origin) / along;
    vec2 enter = min(to_low, to_high), leave = max(to_low, to_high);
    float depth_m = max(enter.x, enter.y);
    vec3 point_eye = pixel_point_eye(gl_FragCoord.xy, depth_m);
    float z = eye_z + point_eye.z, top_z = max(flood_level_m, read_sheet(post_under(point_eye)).x) * exaggeration;
    return depth_m < min(leave.x, leave.y) && z > block_floor_z && z < top_z ? depth_m : -1.0;
}

#endif

void main() {
    vec3 ray = pixel_ray(gl_FragCoord.xy);
    float behind_m = texel_at(gbuffer_depth, gl_FragCoord.xy).r;
#if QUADS
    float side_m = -1.0, depth_m = meet_quad(ray);
#else
    float side_m = CUT_SIDES == 1 ? meet_side(ray) : -1.0, depth_m = side_m > 0.0 ? side_m : meet_sea();
#endif
    // The ground's triangles deviate from the true surface, so the water wins by as much. A side gives way to a wall.
    float bias_m = side_m > 0.0 ? -3e-5 * depth_m : ground_error_px * pixel_m(depth_m) / max(abs(ray.z), 0.3);
    if (depth_m <= 0.0 || depth_m - bias_m >= behind_m) discard;
    candidate = vec2(side_m > 0.0 ? -depth_m : depth_m, behind_m);
    gl_FragDepth = (log2(depth_m) + 24.0) / 128.0;
}
