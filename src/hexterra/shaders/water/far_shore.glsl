// The land that a reflected ray meets, from a coarse map. It serves where the picture does not show that land.

#include <FarShoreBlock>
#include "lighting/atmosphere.glsl"
#include "lighting/lighting.glsl"
#include "lighting/shadows.glsl"
#include "terrain/grid.glsl"

vec4 read_far_shore(vec2 post) {
    vec4 texel = textureLod(far_shore, post * far_shore_uv_scale + far_shore_uv_offset, 0.0);
    bool is_inside = all(lessThanEqual(abs(2.0 * post - vec2(last_post)), vec2(last_post)));
    return vec4(texel.rgb, is_inside ? texel.a + far_shore_base_z : -1e7);
}

// Its radiance at the water, times the share of the ray that it stops; and that share.
vec4 reflected_far_shore(vec3 point_eye, vec3 reflected, vec3 extinction, bool is_needed) {
    const int MOST_STEPS = 48;
    vec2 post = vec2(eye_cell) + eye_in_cell + point_eye.xy / cell_m, stride = reflected.xy / cell_m;
    float z = eye_z + point_eye.z, reach_m = 0.5 * far_shore_texel_m;
    float farthest_m = min((far_shore_top_z - z) / max(reflected.z, 1e-4), length(eye_xy + point_eye.xy) + length(half_size_m));
    float hit_m = 0.0, most_rise = -1.0, last_m = 0.0, last_above_m = 0.0;
    int steps = 0;
    do {
        float above_m = read_far_shore(post + stride * reach_m).a - curvature_drop_m(reflected.xy * reach_m) - z - reflected.z * reach_m;
        // The first crossing, or else the nearest miss.
        float crossing_m = mix(last_m, reach_m, above_m > 0.0 ? last_above_m / min(last_above_m - above_m, -1e-6) : 1.0);
        hit_m = most_rise <= 0.0 && above_m > most_rise * reach_m ? crossing_m : hit_m;
        most_rise = max(most_rise, above_m / reach_m);
        last_m = reach_m;
        last_above_m = above_m;
        reach_m += max(clamp(-above_m, 0.07 * reach_m, 0.5 * reach_m), 0.7 * far_shore_texel_m);
    } while (is_needed && ++steps < MOST_STEPS && reach_m < farthest_m && most_rise < 0.04 * reflected.z);

    vec2 hit = clamp(post + stride * max(hit_m - 0.5 * far_shore_texel_m, 0.0), vec2(0.0), vec2(last_post)), step_posts = far_shore_texel_m / cell_m;
    vec4 land = read_far_shore(hit);
    vec2 rise = vec2(read_far_shore(min(hit + vec2(step_posts.x, 0.0), vec2(last_post))).a, read_far_shore(max(hit + vec2(0.0, step_posts.y), 0.0)).a) - land.a;
    float sun = terrain_sun_visibility(hit, length(point_eye + reflected * hit_m), 0.0);
    vec3 radiance = evaluate_lighting(Material(land.rgb, normalize(vec3(-rise, far_shore_texel_m)), 1.0, 0.85), 0.0, vec2(sun, 1.0));
    radiance = aerial_perspective(radiance, extinction, point_eye + reflected * hit_m, reflected, hit_m);
    return vec4(radiance, 1.0) * smoothstep(-0.06, 0.04, most_rise / max(reflected.z, 0.02));
}
