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
flat out vec2 share_and_cutoff;  // The mesh's share of the pixels, and the least alpha that is drawn.
flat out uint number;

void main() {
    Instance instance = unpack_instance(instance_place, instance_pose, instance_look);
    vec3 middle_eye = instance.foot_eye + instance.scale * (instance.axes * (position + to_card_middle));
    vec3 direction = (ORTHOGRAPHIC == 1 ? view_axis : normalize(middle_eye)) * instance.axes;
    vec3 point_eye = instance.foot_eye + instance.scale * (instance.axes * position_seen_along(direction));
    normal_and_depth = vec4(instance.axes * normal, point_depth_m(point_eye));
    // The look's uniforms are applied here, since llvmpipe would load them again for every few pixels.
    color_and_occlusion = color * vec4(instance.tint * model_tint.rgb, 1.0);
    uv_and_height = vec3(uv, instance.scale * position.z);
    share_and_cutoff = vec2(instance.mesh_share, model_cutoff / max(model_tint.a, 1e-6));
    number = instance.number;
    gl_Position = project_for_early_test(point_eye, normal_and_depth.w);
}
