// Where each scatter stands. Placing its objects and painting its canopy both ask this.

#include <ScatterRulesBlock>
#include "materials/layers.glsl"
#include "materials/noise.glsl"
#include "water/level.glsl"

// Two noises with a standard deviation of 1, in forms from tens of metres to kilometres, and how wide a border
// drawn from them must be at this footprint.
vec3 stand_noises(GroundPoint point, Relief relief) {
    vec2 place = point.post * stand_texels_per_post;
    float texels = point.footprint.width_m * stand_texels_per_m;
    vec2 noises = 0.6 * texel_noise(mat2(0.8, 0.6, -0.6, 0.8) * place, texels) + 0.8 * texel_noise(place / 14.3, texels / 14.3);
    // Stands keep to slopes and hollows, and leave level ground and crests open.
    noises.x += min(5.0 * point.rise, 0.7) - 0.3 - clamp(3.0 * point.convexity, -0.6, 0.6) + 0.12 * relief.height;
    return vec3(noises, min(0.16 + 0.35 * texels, 1.6));
}

// The share of scatter `n`'s density at a point, and from 0 to 1 how well it grows there.
// `n` must be a constant once loops are unrolled.
vec2 scatter_share(int n, GroundPoint point, float weights[LAYERS], vec3 noises) {
    float share = 0.0;
    for (int i = 0; i < LAYERS; i++) share += (scatter_layers[n] >> i & 1) == 1 ? weights[i] : 0.0;
    vec4 limits = scatter_limits[n];
    vec3 stands = scatter_stands[n];
    float depth = min(point.elevation_m - limits.x, limits.y - point.elevation_m) * scatter_thinning_per_m;
    float vigour = clamp(depth * exp2(0.9 * noises.x), 0.0, 1.0);
    share *= vigour * vigour * clamp(min(point.rise - limits.z, limits.w - point.rise) * 16.0, 0.0, 1.0);
    // A stand has a fringe of young plants, and a few more stray beyond that.
    float inside = dot(noises.xy, stands.xy) - stands.z;
    share *= 0.97 * smoothstep(-noises.z, noises.z, inside) + 0.03 * clamp(1.0 + inside, 0.0, 1.0);
    vigour *= clamp(0.45 + 2.2 * abs(inside + 0.1), 0.0, 1.0);
    share *= clamp(2.0 * (point.elevation_m - water_surface_m(point.post, point.elevation_m)) - 0.6, 0.0, 1.0);
    return vec2(share, vigour);
}
