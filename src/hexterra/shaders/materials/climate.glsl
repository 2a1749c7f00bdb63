// The climate's zones and lines, for the layers that follow them.

#include <ClimateBlock>
#include "materials/relief.glsl"

// Layer n's value is at [n / 4][n % 4]. A sheet that no layer needs is not read.
mat2x4 read_climate(vec2 post) {
    vec2 uv = post * climate_uv_scale + climate_uv_offset;
    mat2x4 values = mat2x4(0.0);
#if (ZONED_LAYERS | SHIFTED_LAYERS) & 15
    values[0] = textureLod(climate_map, uv, 0.0);
#endif
#if (ZONED_LAYERS | SHIFTED_LAYERS) >> 4
    values[1] = textureLod(climate_map, uv + vec2(0.0, 0.5), 0.0);
#endif
    return values;
}

// Two zones meet as a mosaic of patches, in which the later and drier one takes the crests first.
float zone_weight(float share, Relief relief, float convexity) {
    float patches = clamp(0.45 * relief.tone + 0.3 * relief.height + 12.0 * convexity, -1.5, 1.5);
    float weight = clamp(share + 1.3 * share * (1.0 - share) * patches, 0.0, 1.0);
    // `layer_weights` squares the weights, which would narrow the blend.
    return sqrt(weight) / (sqrt(weight) + sqrt(1.0 - weight));
}
