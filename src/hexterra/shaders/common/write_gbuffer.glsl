// What every solid surface writes in the geometry pass. rendering/gbuffer.py has the layout.

#include <Kind>
#include "common/log_depth.glsl"

layout(location = 0) out float depth_out;
layout(location = 1) out vec4 surface_out;

// `detail` holds three bytes for the shader of that kind.
void write_gbuffer(float depth_m, int kind, vec3 detail) {
    depth_out = depth_m;
    surface_out = vec4(float(kind) / 255.0, detail);
    gl_FragDepth = log_depth(depth_m);
}

// 1 on a triangle's edges, and 0 from a pixel inside them.
float wire_coverage(vec3 barycentric) {
    vec3 edge_px = barycentric / max(fwidth(barycentric), 1e-9);
    return clamp(1.0 - min(min(edge_px.x, edge_px.y), edge_px.z), 0.0, 1.0);
}
