// What the water's two passes share.

#include <WaterBlock>
#include "terrain/grid.glsl"

// The land's world height above the water, and an estimate of depths that the heights do not give.
vec2 read_bathymetry(vec2 post) {
    return textureLod(bathymetry, post * bathymetry_uv_scale + bathymetry_uv_offset, 0.0).rg;
}

// World z of the surface, from the eye.
float water_top_eye() {
    return water_level_m * exaggeration - eye_z;
}

// The bed's true depth goes through the G-buffer as a logarithm, in two bytes.
vec2 pack_depth(float depth_m) {
    float code = round(min(log2(1.0 + 8.0 * max(depth_m, 0.0)), 19.9) * 3200.0);
    return vec2(floor(code / 256.0), mod(code, 256.0)) / 255.0;
}

float unpack_depth(vec2 detail) {
    return (exp2(dot(round(255.0 * detail), vec2(256.0, 1.0)) / 3200.0) - 1.0) / 8.0;
}

// A first byte that no depth has marks a cut side.
const vec2 CUT_SIDE = vec2(1.0, 0.0);
