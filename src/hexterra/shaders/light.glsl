// Sun, sky and air, in linear light. The exposure is already in the uniforms, and so is the diffuse 1 / pi.

#include "view.glsl"

uniform vec3 sun_direction;
uniform vec2 sun_bearing;
uniform vec3 sun_light;
uniform mat3 sky_light_slope;  // The sky and the ground around light a surface by mean + slope * normal.
uniform vec3 sky_light_mean;
uniform vec3 bounce_light;     // From sunlit slopes, where they hide the sky.
uniform sampler2D sky_table;
uniform vec3 haze_per_m;
uniform vec2 haze_height;      // The z at which it has that density, and 1 / the height over which it thins.

// rendering/sky.py lays out the table.
vec3 sky_at(vec3 direction, float sine_up) {
    float toward_sun = dot(direction.xy, sun_bearing) * inversesqrt(max(dot(direction.xy, direction.xy), 1e-12));
    vec2 place = vec2(sqrt(max(0.5 - 0.5 * toward_sun, 0.0)), 0.5 + 0.5 * sign(sine_up) * sqrt(abs(sine_up)));
    return textureLod(sky_table, (place * vec2(63.0, 127.0) + 0.5) / vec2(64.0, 128.0), 0.0).rgb;
}

// The light that a rough dielectric mirrors from the sun, for each unit that it would scatter.
// GGX: Walter et al. 2007, "Microfacet Models for Refraction through Rough Surfaces", with the masking of
// Kelemen and Szirmay-Kalos 2001 and the Fresnel term of Schlick 1994.
float highlight(vec3 normal, vec3 direction, float roughness) {
    vec3 halfway = normalize(sun_direction - direction);
    float aligned = dot(normal, halfway), incidence = max(dot(halfway, sun_direction), 0.1);
    float width = max(roughness * roughness, 0.01), spread = aligned * aligned * (width * width - 1.0) + 1.0;
    // A rough surface has no bright rim, and its own bumps hide most of its highlight.
    float grazing = 1.0 - incidence, rim = max(0.96 - roughness, 0.0), unhidden = 1.0 - width * width;
    float fresnel = 0.04 + rim * grazing * grazing * grazing * grazing * grazing;
    return unhidden * width * width * fresnel / (4.0 * spread * spread * max(incidence * incidence, 0.1));
}

vec3 lit(vec3 albedo, vec3 normal, float gloss, float in_sun, float openness) {
    vec3 sun = sun_light * (in_sun * max(dot(normal, sun_direction), 0.0));
    vec3 sky = mix(bounce_light, max(sky_light_mean + sky_light_slope * normal, 0.0), openness);
    return albedo * (sun + sky) + gloss * sun;
}

// What reaches the eye through air whose density falls off exponentially with height.
vec3 through_air(vec3 light, vec3 point_eye, vec3 direction, float distance_m) {
    float ground = clamp((eye_z + point_eye.z - haze_height.x) * haze_height.y, -2.0, 60.0);
    float climb = max(-direction.z * distance_m * haze_height.y, -2.0 - ground);
    climb = abs(climb) < 1e-3 ? 1e-3 : climb;
    float mean_density = (exp(-ground) - exp(-ground - climb)) / climb;
    // Within 2% of exp(-x) down to a tenth, at a fraction of the cost.
    vec3 x = haze_per_m * (mean_density * distance_m);
    vec3 clear = 1.0 / (1.0 + x * (1.0 + x * (0.48 + 0.235 * x)));
    // A low sun no longer reaches the air in the valleys, which takes the colour of the sky a little higher.
    return mix(sky_at(direction, 0.07 * (1.0 - smoothstep(0.0, 0.35, sun_direction.z))), light, clear);
}
