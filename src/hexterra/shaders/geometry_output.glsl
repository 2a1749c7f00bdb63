// What every solid surface writes in the geometry pass.

#include "surface_kinds.glsl"

layout(location = 0) out float depth_out;
layout(location = 1) out vec4 surface_out;

// `detail` is for the shading of that kind: a wall's side, or a level and a wire.
void write_surface(float depth_m, int kind, vec2 detail) {
    depth_out = depth_m;
    surface_out = vec4(float(kind) / 255.0, detail, 0.0);
    // A float's bits are a piecewise linear logarithm. Over 2^-24 to 2^32 m, 24 bits of that tell apart
    // depths that differ by 4 parts in a million.
    gl_FragDepth = float(floatBitsToInt(max(depth_m, exp2(-24.0))) - (103 << 23)) / float(56 << 23);
}
