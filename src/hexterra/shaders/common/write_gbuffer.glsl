// What every solid surface writes in the geometry pass. rendering/gbuffer.py has the layout.

#include <Kind>

layout(location = 0) out float depth_out;
layout(location = 1) out vec4 surface_out;

// `detail` holds two bytes for the shader of that kind.
void write_gbuffer(float depth_m, int kind, vec2 detail) {
    depth_out = depth_m;
    surface_out = vec4(float(kind) / 255.0, detail, 0.0);
    // The depth test is logarithmic, since a float's bits are a piecewise linear logarithm. From 2^-24 to
    // 2^32 m, 24 bits tell apart depths that differ by 4 parts in a million.
    gl_FragDepth = float(floatBitsToInt(max(depth_m, exp2(-24.0))) - ((127 - 24) << 23)) / float((24 + 32) << 23);
}

// 1 on a triangle's edges, and 0 from a pixel inside them.
float wire_coverage(vec3 barycentric) {
    vec3 edge_px = barycentric / max(fwidth(barycentric), 1e-9);
    return clamp(1.0 - min(min(edge_px.x, edge_px.y), edge_px.z), 0.0, 1.0);
}
