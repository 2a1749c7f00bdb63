// What the ground's shading passes take from the displacement.

#include <DisplacedGroundBlock>
#include <GBufferBlock>
#include "common/view.glsl"
#include "displacement/gbuffer.glsl"

// The normal of the drawn ground, without bumps.
vec3 displaced_normal(vec3 measured_normal) {
#if DISPLACED_GROUND
    vec2 slope = displacement_slope(texel_at(gbuffer_surface, gl_FragCoord.xy).gba);
    return normalize(measured_normal - vec3(measured_normal.z * slope, 0.0));
#else
    return measured_normal;
#endif
}

// Whether stones and ledges may hide any of the sun from this pixel, whatever its bumps.
bool may_be_in_small_shadow(vec2 pixel) {
#if DISPLACED_SHADOWS
    return displacement_clearance(texel_at(gbuffer_surface, pixel).gba) < 0.15;
#else
    return false;
#endif
}

// The share of the sun that stones and ledges leave in sight. The shadow comes from vertices, so its edge is
// made to follow the bumps, by `facing_sun` of the shading normal.
float displaced_sun_visibility(float facing_sun) {
#if DISPLACED_SHADOWS
    float clearance = displacement_clearance(texel_at(gbuffer_surface, gl_FragCoord.xy).gba);
    return smoothstep(-0.06, 0.06, clearance + 0.25 * (clamp(facing_sun, 0.0, 0.8) - 0.35));
#else
    return 1.0;
#endif
}
