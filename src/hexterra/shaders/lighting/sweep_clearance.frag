// How far each post stands above the shadows, from the rays on either side of it. See sweep.glsl.

#include <ScanBlock>
#include "lighting/sweep.glsl"

out vec2 clearance_m;

// Huge where the ray has no ground, here or toward the sun.
vec2 ray_clearance_m(ivec2 texel) {
    vec2 ground_m = texelFetch(scan_ground, texel, 0).rg;
    return is_ground(ground_m) ? ground_m - read_along_ray(scan_tops, texel, 1) : vec2(-NO_GROUND_M);
}

void main() {
    ivec2 post = min(ivec2(gl_FragCoord.xy) - scan_corner, sweep_size - 1);
    vec2 before_m = ray_clearance_m(post), after_m = ray_clearance_m(post + ivec2(1, 0));
    vec2 between_m = after_m + (before_m - after_m) * fract(drift_at(post.y));
    // Beside a hole or the edge, one ray is enough.
    clearance_m = min(is_ground(-max(before_m, after_m)) ? between_m : min(before_m, after_m), sweep_open_m);
}
