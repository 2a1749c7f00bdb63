// One scattered object, as the vertex stages see it. rendering/scatter/placement.py lays out its record.

#include <ScatterPassBlock>
#include "common/view.glsl"
#include "common/log_depth.glsl"

struct Instance {
    vec3 foot_eye;
    float scale;
    mat3 axes;
    float variant;
    float mesh_share;  // Of its pixels. Its impostor has the rest.
    vec3 tint;
    uint number;
};

Instance unpack_instance(vec4 place, vec4 pose, uvec4 look) {
    vec3 up = normalize(vec3(pose.yz, 1.0)), ahead = normalize(cross(up, vec3(cos(pose.x), sin(pose.x), 0.0)));
    return Instance(place.xyz, place.w, mat3(cross(ahead, up), ahead, up), floor(pose.w), fract(pose.w) * 2.0, uintBitsToFloat(look.xyz), look.w);
}

// A position whose depth is that of the depth test, so that hidden pixels are dropped before they are shaded.
vec4 project_for_early_test(vec3 point_eye, float depth_m) {
    vec4 clip = project(point_eye);
    return EXACT_DEPTH == 1 ? clip : vec4(clip.xy, (2.0 * log_depth(depth_m) - 1.0) * clip.w, clip.w);
}
