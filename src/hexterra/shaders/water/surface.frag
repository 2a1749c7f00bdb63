// Writes the water into the G-buffer: where each ray meets the water's box, if the ground there is lower.

#include "common/write_gbuffer.glsl"
#include "terrain/sampling.glsl"
#include "water/water.glsl"

void main() {
    vec3 origin_eye = pixel_point_eye(gl_FragCoord.xy, 0.0), ray = pixel_ray(gl_FragCoord.xy);
    ray = mix(ray, vec3(1e-12), lessThan(abs(ray), vec3(1e-12)));
    vec3 low_eye = vec3(-half_size_m - eye_xy, min(block_floor_z - eye_z, water_top_eye()));
    vec3 high_eye = vec3(half_size_m - eye_xy, water_top_eye());
    vec3 to_low = (low_eye - origin_eye) / ray, to_high = (high_eye - origin_eye) / ray;
    to_high.z = CURVATURE == 1 ? level_depth_m(gl_FragCoord.xy, high_eye.z) : to_high.z;
    vec3 enter = min(to_low, to_high), leave = max(to_low, to_high);
    float side_m = max(enter.x, enter.y), out_m = min(leave.x, leave.y);
    float side_z = pixel_point_eye(gl_FragCoord.xy, side_m).z;
    bool is_side = side_m > 0.0 && side_z > low_eye.z && side_z < high_eye.z;
    float depth_m = is_side ? side_m : to_high.z;
    bool is_hit = depth_m > 0.0 && depth_m >= side_m && depth_m <= out_m;

    depth_m = is_hit ? depth_m : 1.0;
    vec3 point_eye = pixel_point_eye(gl_FragCoord.xy, depth_m);
    vec2 post = post_under(point_eye), ground = read_elevation(post, pixel_m(depth_m), true);
    float bed_m = water_level_m - ground.x, under_m = (high_eye.z - point_eye.z) / exaggeration;
    bool is_dry = bed_m < 0.0 && ground.y > 0.0, is_below_bed = under_m > bed_m;
    // A block's walls go on under a hole. Under dry ground, the water can be seen only through one.
    bool is_shown = is_side ? !is_dry && (BLOCK == 1 || !is_below_bed) : !is_dry || HOLES == 1;
    if (!is_hit || !is_shown) discard;

    bed_m = max(bed_m, 0.3 * (1.0 - ground.y)) + read_bathymetry(post).y;
    // The triangles deviate above and below the true surface. The depth test is biased by as much, so that
    // the shore follows the true one.
    float bias_m = ground_error_px * pixel_m(depth_m) / max(abs(ray.z), 0.3) * (is_dry ? 2.0 : -1.0);
    bool is_wall = is_side && under_m > bed_m && BLOCK == 1;
    write_gbuffer(is_side ? depth_m * 1.00003 : depth_m + bias_m, is_wall ? KIND_WALL : KIND_WATER, is_side ? CUT_SIDE : pack_depth(bed_m));
    depth_out = depth_m;
}
