// A vertex of a scattered object that is large on screen.

#include "scatter/cards.glsl"
#include "scatter/instance.glsl"

in vec3 normal;
in vec2 uv;
in vec4 color;
in vec4 instance_place, instance_pose;
in uvec4 instance_look;

out vec4 normal_and_depth, color_and_occlusion;
out vec3 uv_and_height;
flat out float mesh_share;
flat out uint number;

void main() {
    Instance instance = unpack_instance(instance_place, instance_pose, instance_look);
    vec3 middle_eye = instance.foot_eye + instance.scale * (instance.axes * (position + to_card_middle));
    vec3 direction = (ORTHOGRAPHIC == 1 ? view_axis : normalize(middle_eye)) * instance.axes;
    vec3 point_eye = instance.foot_eye + instance.scale * (instance.axes * position_seen_along(direction));
    normal_and_depth = vec4(instance.axes * normal, point_depth_m(point_eye));
    color_and_occlusion = color * vec4(instance.tint, 1.0);
    uv_and_height = vec3(uv, instance.scale * position.z);
    mesh_share = instance.mesh_share;
    number = instance.number;
    gl_Position = project_for_early_test(point_eye, normal_and_depth.w);
}
