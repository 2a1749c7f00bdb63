#include "models/look.glsl"
#include "scatter/write_object.glsl"

in vec4 normal_and_depth, color_and_occlusion;
in vec3 uv_and_height;
flat in vec2 share_and_cutoff;
flat in uint number;

void main() {
    vec4 color = untinted_color(uv_and_height.xy);
    float depth_m = normal_and_depth.w;
    vec3 normal = look_normal(normal_and_depth.xyz, pixel_point_eye(gl_FragCoord.xy, depth_m), uv_and_height.xy);
    if (CUT_OUT == 1 && color.a < share_and_cutoff.y || CHANGING == 1 && !takes_mesh(share_and_cutoff.x)) discard;
    write_object(depth_m, ObjectPixel(color.rgb * color_and_occlusion.rgb, normal, color_and_occlusion.a, uv_and_height.z, FOLIAGE == 1 && (CUT_OUT == 1 || HAS_TEXTURE == 0)), number);
}
