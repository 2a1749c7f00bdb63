// Writes a model's depth, normal and own colour. Light waits until the nearest surface is known.

#include "geometry_output.glsl"
#include "model_vertex.glsl"

in Vertex { MODEL_VERTEX } vertex;

#if WIREFRAME
in vec3 barycentric;
#endif

uniform sampler2D model_texture;
uniform vec4 model_tint;
uniform float model_roughness;
uniform float model_cutoff;

#if !DEPTH_ONLY
layout(location = 2) out vec4 normal_out;
layout(location = 3) out vec4 color_out;  // The square root of the albedo, which suits 8 bits; and the roughness.
#endif

vec3 unit(vec3 vector) {
    return vector * inversesqrt(max(dot(vector, vector), 1e-30));
}

void main() {
    vec4 color = model_tint * vertex.color;
#if TEXTURED
    color *= texture(model_texture, vertex.uv);
#endif
#if !DEPTH_ONLY
    vec3 normal = vertex.normal.xyz;
#if CURVED
    // Row 0 is the top of the picture, which mirrors the winding. A fold shows its back, yet keeps its normal.
    normal = gl_FrontFacing && dot(normal, pixel_ray(gl_FragCoord.xy)) > 0.0 ? -normal : normal;
#else
    normal = cross(unit(dFdy(normal)), unit(dFdx(normal)));
#endif
    normal_out = vec4(unit(normal), vertex.normal.w);
    color_out = vec4(sqrt(max(color.rgb, 0.0)), model_roughness);
#endif
    float wire = 0.0;
#if WIREFRAME
    vec3 edge_px = barycentric / max(fwidth(barycentric), 1e-9);
    wire = clamp(1.0 - min(min(edge_px.x, edge_px.y), edge_px.z), 0.0, 1.0);
#endif
#if CUT_OUT
    if (color.a < model_cutoff) {
        discard;
    }
#endif
    write_surface(vertex.depth_m, int(vertex.kind_and_level.x), vec2((128.0 - round(vertex.kind_and_level.y)) / 255.0, wire));
    // Along an outline a face and the back of its neighbour are equally far. Let the face win.
    gl_FragDepth += gl_FrontFacing ? 1e-5 : 0.0;
}
