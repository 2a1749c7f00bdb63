// The light of a figure. It is white, and open level ground keeps exactly its own colour, so that colours can
// be read against a legend. Slopes are shaded softly.

#include <NeutralLightBlock>
#include "common/material.glsl"

const float NEUTRAL_SKY_SHARE = 0.42;  // Of the light on level ground.

vec3 neutral_lighting(Material material, vec3 toward_sun, float sun_visibility) {
    // The sun wraps past the terminator and its shadows are pale, so that shaded slopes keep their form.
    float facing = max(dot(material.normal, toward_sun) + 0.35, 0.0) / (max(toward_sun.z, 0.35) + 0.35);
    float sun = facing * facing * mix(0.7, 1.0, sun_visibility);
    float sky = min(material.occlusion, 1.0) * (0.7 + 0.3 * material.normal.z);
    float light = mix(sun, sky, NEUTRAL_SKY_SHARE);
    // Sunny slopes approach white and never reach it, so pale colours are not burnt out.
    return material.albedo * light / (1.0 + max(light - 1.0, 0.0) * material.albedo * material.albedo);
}
