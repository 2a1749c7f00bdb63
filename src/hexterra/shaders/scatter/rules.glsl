// Where each scatter stands. Placing its objects and painting its canopy both ask this.

#include <ScatterRulesBlock>
#include "materials/layers.glsl"
#include "materials/noise.glsl"
#include "water/level.glsl"

struct StandNoise {
    vec2 values;  // Two noises with a standard deviation of 1, in forms from tens of metres to kilometres.
    vec2 fine;    // Their smaller forms alone.
    vec2 slope;   // Roughly that of the first, east and north, with a standard deviation of 1.
    float blur;   // How wide a border drawn from them must be at this footprint.
};

StandNoise stand_noise(GroundPoint point, Relief relief) {
    const mat2 TURNED = mat2(0.8, 0.6, -0.6, 0.8);
    vec2 place = point.post * stand_texels_per_post;
    float texels = point.footprint.width_m * stand_texels_per_m;
    vec4 fine = texel_noise_and_slope(TURNED * place, texels), coarse = texel_noise_and_slope(place / 14.3, texels / 14.3);
    vec2 values = 0.6 * fine.zw + 0.8 * coarse.zw, slope = (fine.xy * TURNED + 0.45 * coarse.xy) * vec2(1.0, -1.0);
    // Stands keep to slopes and hollows, and leave level ground and crests open.
    values.x += min(5.0 * point.rise, 0.7) - 0.3 - clamp(3.0 * point.convexity, -0.6, 0.6) + 0.4 * relief.height;
    // On gentle terrain they do so by forms that are slight in themselves, but marked for the place.
    vec2 forms = vec2(point.rise, point.convexity) * stand_per_typical_rise;
    float landform = 0.5 * (min(forms.x, 2.0) - 1.0) - clamp(2.4 * forms.y, -1.6, 0.8);
    values.x = mix(values.x, 0.7 * values.x + landform, stand_gentleness);
    return StandNoise(values, fine.zw, slope, min(0.16 + 0.35 * texels, 1.6));
}

// The share of scatter `n`'s density at a point, and from 0 to 1 how well it grows there.
// `n` must be a constant once loops are unrolled.
vec2 scatter_share(int n, GroundPoint point, float weights[LAYERS], StandNoise noise) {
    float share = 0.0;
    for (int i = 0; i < LAYERS; i++) share += (scatter_layers[n] >> i & 1) == 1 ? weights[i] : 0.0;
    vec4 limits = scatter_limits[n];
    vec3 stands = scatter_stands[n];
    float depth = min(point.elevation_m - limits.x, limits.y - point.elevation_m) * scatter_thinning_per_m;
    float vigour = clamp(depth * exp2(0.9 * noise.values.x), 0.0, 1.0);
    share *= vigour * vigour * clamp(min(point.rise - limits.z, limits.w - point.rise) * 16.0, 0.0, 1.0);
    // A stand has a fringe of young plants, and a few more stray beyond that.
    float inside = dot(noise.values, stands.xy) - stands.z;
    share *= 0.95 * smoothstep(-noise.blur, noise.blur, inside) + 0.05 * clamp(1.0 + 0.7 * inside, 0.0, 1.0);
    vigour *= clamp(2.6 * abs(inside + 0.1) - 0.1, 0.0, 1.0);
    share *= clamp(2.0 * (point.elevation_m - water_surface_m(point.post, point.elevation_m)) - 0.6, 0.0, 1.0);
    return vec2(share, vigour);
}
