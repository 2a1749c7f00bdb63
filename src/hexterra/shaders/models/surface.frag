// Writes a model's depth, normal and own colour. Light waits until the nearest surface is known.

#include "common/write_gbuffer.glsl"
#include "models/look.glsl"
#include "models/normals.glsl"
#include "models/vertex.glsl"

in Vertex { MODEL_VERTEX } vertex;

#if WIREFRAME
in vec3 barycentric;
#endif

#if !DEPTH_ONLY
layout(location = 2) out vec4 normal_out;
layout(location = 3) out vec4 color_out;  // The square root of the albedo, which suits 8 bits; and the roughness.
layout(location = 4) out uint number_out;
#endif

void main() {
    vec4 color = look_color(vertex.uv) * vertex.color;
#if !DEPTH_ONLY
    vec3 normal = vertex.normal.xyz;
#if CURVED
    // Row 0 is the top of the picture, which mirrors the winding. A fold shows its back, yet keeps its normal.
    normal = gl_FrontFacing && dot(normal, pixel_ray(gl_FragCoord.xy)) > 0.0 ? -normal : normal;
#else
    normal = cross(unit(dFdy(normal)), unit(dFdx(normal)));
#endif
    normal = unit(normal);
    vec3 mapped = look_normal(normal, pixel_point_eye(gl_FragCoord.xy, vertex.depth_m), vertex.uv);
    normal_out = pack_normals(ModelNormals(normal, mapped, vertex.normal.w));
    number_out = uint(vertex.kind_number_level.y);
    color_out = vec4(sqrt(max(color.rgb, 0.0)), model_roughness);
#endif
    float wire = 0.0;
#if WIREFRAME
    wire = wire_coverage(barycentric);
#endif
#if CUT_OUT
    if (color.a < model_cutoff) {
        discard;
    }
#endif
    write_gbuffer(vertex.depth_m, int(vertex.kind_number_level.x), vec3((128.0 - round(vertex.kind_number_level.z)) / 255.0, wire, 0.0));
    // Along an outline a face and the back of its neighbour are equally far. Let the face win.
    gl_FragDepth += gl_FrontFacing ? 1e-5 : 0.0;
}
