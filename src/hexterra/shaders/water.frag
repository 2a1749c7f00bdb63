// Writes the water's depth: where each ray meets its box, if the ground there is lower.

#include "geometry_output.glsl"
#include "terrain_elevation.glsl"
#include "view.glsl"
#include "water.glsl"

uniform float ground_error_px;

void main() {
    vec3 origin_eye = pixel_point_eye(gl_FragCoord.xy, 0.0), ray = pixel_ray(gl_FragCoord.xy);
    ray = mix(ray, vec3(1e-12), lessThan(abs(ray), vec3(1e-12)));
    vec3 to_low = (water_low_eye - origin_eye) / ray, to_high = (water_high_eye - origin_eye) / ray;
    vec3 enter = min(to_low, to_high), leave = max(to_low, to_high);
    float side_m = max(enter.x, enter.y), out_m = min(leave.x, leave.y);
    bool is_side = side_m > max(enter.z, 0.0) && side_m < leave.z;
    float depth_m = is_side ? side_m : to_high.z;
    bool is_hit = depth_m > 0.0 && depth_m >= side_m && depth_m <= out_m;

    depth_m = is_hit ? depth_m : 1.0;
    vec3 point_eye = origin_eye + ray * depth_m;
    vec2 post = post_under(point_eye), ground = read_elevation(post, pixel_m(depth_m), true);
    float bed_m = water_level_m - ground.x, under_m = (water_high_eye.z - point_eye.z) / exaggeration;
    bool is_dry = bed_m < 0.0 && ground.y > 0.0, is_below_bed = under_m > bed_m;
    // A block's walls go on under a hole. Under dry ground, the water can be seen only through one.
    bool is_shown = is_side ? !is_dry && (BLOCK == 1 || !is_below_bed) : !is_dry || HOLES == 1;
    if (!is_hit || !is_shown) {
        discard;
    }

    bed_m = max(bed_m, 0.3 * (1.0 - ground.y)) + read_chart(post).y;
    // The shore follows the true surface, not the triangles, which stray above and below it.
    float lead_m = ground_error_px * pixel_m(depth_m) / max(abs(ray.z), 0.3) * (is_dry ? -2.0 : 1.0);
    float wall = enter.x > enter.y ? (ray.x > 0.0 ? 0.0 : 2.0) : (ray.y > 0.0 ? 3.0 : 1.0);
    bool is_wall = is_side && under_m > bed_m && BLOCK == 1;
    vec2 detail = is_wall ? vec2(wall / 255.0, 0.0) : is_side ? CUT_SIDE : packed_depth(bed_m);
    write_surface(is_side ? depth_m * 1.00003 : depth_m - lead_m, is_wall ? WALL : WATER, detail);
    depth_out = depth_m;
}
