// Direct and ambient light, in linear units. The exposure is already in the uniforms, and so is the diffuse 1 / pi.

#include <DaylightBlock>
#include "common/material.glsl"
#include "lighting/neutral.glsl"

// The light that a rough dielectric reflects from the sun, for each unit that it would scatter.
// Walter et al. 2007, "Microfacet Models for Refraction through Rough Surfaces", with the masking of
// Kelemen and Szirmay-Kalos 2001 and the Fresnel term of Schlick 1994.
float ggx_specular(vec3 normal, vec3 direction, float roughness) {
    vec3 halfway = normalize(sun_direction - direction);
    float n_dot_h = dot(normal, halfway), l_dot_h = max(dot(halfway, sun_direction), 0.1);
    float alpha = max(roughness * roughness, 0.01), alpha2 = alpha * alpha;
    float spread = n_dot_h * n_dot_h * (alpha2 - 1.0) + 1.0;
    // A rough surface has no bright rim, and its own bumps shadow most of its highlight.
    float grazing = 1.0 - l_dot_h, rim = max(0.96 - roughness, 0.0), unshadowed = 1.0 - alpha2;
    float fresnel = 0.04 + rim * grazing * grazing * grazing * grazing * grazing;
    return unshadowed * alpha2 * fresnel / (4.0 * spread * spread * max(l_dot_h * l_dot_h, 0.1));
}

// A rough surface's highlight is a broad sheen, which hardly depends on its normal. So `ggx_specular` is about
// the product of these two, of which a lit page can hold the first.
float sheen_strength(float roughness) {
    float alpha2 = max(roughness * roughness * roughness * roughness, 0.06);
    return 0.5 * (1.0 - alpha2) / alpha2;
}

float sheen_toward(vec3 direction) {
    float l_dot_h2 = 0.5 - 0.5 * dot(sun_direction, direction), grazing = 1.0 - sqrt(max(l_dot_h2, 0.01));
    return (0.04 + 0.26 * grazing * grazing * grazing * grazing * grazing) / (4.0 * max(l_dot_h2, 0.1));
}

// The radiance that leaves a surface toward the eye. `visibility` holds the shares of the sun and of the
// sky that other things leave in sight.
vec3 evaluate_lighting(Material material, float specular, vec2 visibility) {
#if NEUTRAL_LIGHT
    return neutral_lighting(material, sun_direction, visibility.x);
#endif
    vec3 direct = sun_light * (visibility.x * max(dot(material.normal, sun_direction), 0.0));
    vec3 sky = max(sky_light_mean + sky_light_slope * material.normal, 0.0);
    vec3 ambient = mix(bounce_light, sky, material.occlusion) * visibility.y;
    return material.albedo * (direct + ambient) + specular * direct;
}

// A lit page that holds this ratio can have its sunlight taken out again, by a shadow that drifts over it.
float sun_over_sky(Material material, float sun_visibility) {
    material.albedo = vec3(1.0);
    return evaluate_lighting(material, 0.0, vec2(sun_visibility, 0.0)).g / evaluate_lighting(material, 0.0, vec2(0.0, 1.0)).g;
}

// From a radiance and that ratio, the radiance and the sheen's strength with only a share of the sun. The
// sky's colour and the surface's roughness are taken to be the usual ones.
vec4 with_less_sun(vec4 lit, float share) {
    vec3 ratios = lit.a * sun_over_sky_tint;
    return vec4(lit.rgb * (1.0 + share * ratios) / (1.0 + ratios), share * lit.a * sheen_per_sun_over_sky);
}
