// The sky's colour, and the haze between a surface and the eye.

#include <DaylightBlock>
#include <AtmosphereBlock>
#include "common/view.glsl"

// The sky's radiance at a direction's bearing, and at the given sine of elevation. rendering/lighting/
// scattering.py lays out the table.
vec3 sky_radiance(vec3 direction, float sine_up) {
    const vec2 SIZE = vec2(SKY_TABLE_COLUMNS, SKY_TABLE_ROWS);
    float toward_sun = dot(direction.xy, sun_bearing) * inversesqrt(max(dot(direction.xy, direction.xy), 1e-12));
    vec2 place = vec2(sqrt(max(0.5 - 0.5 * toward_sun, 0.0)), 0.5 + 0.5 * sign(sine_up) * sqrt(abs(sine_up)));
    return textureLod(sky_table, (place * (SIZE - 1.0) + 0.5) / SIZE, 0.0).rgb;
}

// The haze's extinction at the lowest ground. From outside its bounds, a terrain is seen like a model on a
// table, so the air is thinned with the eye's distance.
vec3 haze_for_eye() {
    vec3 outside_m = max(abs(vec3(eye_xy, eye_z) - haze_box_centre) - haze_box_half, 0.0);
    float thinning = 1.0 + 2.0 * length(outside_m) / max(haze_box_half.x, haze_box_half.y);
    return haze_extinction / thinning;
}

// The share of a surface's light that crosses air whose density falls off exponentially with height. A
// map has no haze.
vec3 haze_transmittance(vec3 extinction, vec3 point_eye, vec3 direction, float distance_m) {
#if !HAZY || ORTHOGRAPHIC
    return vec3(1.0);
#endif
    // Heights are counted in scale heights above the lowest ground.
    float height = clamp((eye_z + point_eye.z - haze_base_z) * haze_falloff_per_m, -2.0, 60.0);
    float eye_above_m = -direction.z * distance_m - curvature_drop_m(direction.xy * distance_m);
    float climb = max(eye_above_m * haze_falloff_per_m, -2.0 - height);
    climb = abs(climb) < 1e-3 ? 1e-3 : climb;
    float mean_density = (exp(-height) - exp(-height - climb)) / climb;
    // This is within 2% of exp(-x) down to a tenth, at a fraction of the cost.
    vec3 x = extinction * (mean_density * distance_m);
    return 1.0 / (1.0 + x * (1.0 + x * (0.48 + 0.235 * x)));
}

// A low sun no longer reaches the air in the valleys, which takes the colour of the sky a little higher.
vec3 haze_radiance(vec3 direction) {
    return sky_radiance(direction, 0.035 * (1.0 - smoothstep(0.0, 0.35, sun_direction.z)));
}

vec3 aerial_perspective(vec3 radiance, vec3 extinction, vec3 point_eye, vec3 direction, float distance_m) {
    return mix(haze_radiance(direction), radiance, haze_transmittance(extinction, point_eye, direction, distance_m));
}
