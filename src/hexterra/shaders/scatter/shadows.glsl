// The cascaded shadow map of scattered objects. rendering/scatter/shadows.py describes it.

#include <CascadeBlock>
#include "common/view.glsl"

// The share of the sun that they leave in sight.
float scatter_sun_visibility(vec3 point_eye) {
#if SCATTER_SHADOWS
    float noise = pixel_noise(gl_FragCoord.xy);
    float reach = ORTHOGRAPHIC == 1 ? 0.5 : length(point_eye) * cascade_reach_per_m;
    // Each cascade reaches four times as far as the last. Near its end, more and more pixels take the next.
    int cascade = clamp(CASCADES - 1 - (126 - (floatBitsToInt(reach * (1.0 + 0.1 * noise)) >> 23) >> 1), 0, CASCADES - 1);
    vec4 placement = cascade_placements[0];
    for (int i = 1; i < CASCADES; i++) placement = cascade == i ? cascade_placements[i] : placement;
    vec3 place = (light_from_eye * point_eye - placement.xyz) * placement.w;
    vec2 uv = (clamp(place.xy, -0.499, 0.499) + 0.5 + vec2(cascade, 0.0)) / vec2(CASCADES, 1.0);
    float lit = textureLod(cascade_maps, vec3(uv, 0.5 + (place.z - 1.2 * cascade_texel) / float(CASCADE_DEPTH)), 0.0);
    return mix(lit, 1.0, max(smoothstep(0.7, 1.0, reach), cascade_leak));
#else
    return 1.0;
#endif
}
