// The wet band of ground at the water's edge.

#include "materials/overlays.glsl"
#include "water/level.glsl"

// Nothing grows on the shore, and its lower part is dark with water.
void add_wet_shore(inout Cover cover, GroundPoint point) {
    float above_m = point.elevation_m - water_surface_m(point.post, point.elevation_m) + 0.12 * (cover.relief.tone + cover.grain.g - 1.0);
    float close = 1.0 - smoothstep(1.0, 6.0, point.footprint.width_m);
    float bare = close * (1.0 - smoothstep(0.4, 0.7, above_m)), wet = close * (1.0 - smoothstep(0.1, 0.4, above_m));
    vec3 mud = sqrt(luma(cover.material.albedo)) * vec3(0.48, 0.42, 0.32);
    cover.material.albedo = mix(cover.material.albedo, mud, 0.85 * bare) * (1.0 - 0.55 * wet);
}
