// The views that show one input to shading at a time.

#include <DaylightBlock>
#include <OutputBlock>
#include <Show>
#include "common/material.glsl"
#include "common/pixel.glsl"
#include "common/srgb.glsl"

// Everything that an output other than the shaded picture may show.
struct Surface {
    Material material;
    vec3 geometric_normal;  // Without bumps.
    float sun_visibility;
    int label;
    vec3 label_color;
    vec3 hex_weights;
};

vec3 debug_color(Pixel pixel, Surface surface) {
    float facing_sun = dot(surface.geometric_normal, sun_direction);
    float sun_visibility = sun_direction.z > 0.0 ? surface.sun_visibility : 0.0;
    float clay = 0.3 + 0.7 * max(facing_sun, 0.0);
    // With a wireframe, the G-buffer's two bytes are the level of detail and the wire's coverage.
    float level = round(255.0 * pixel.detail.x - 128.0), wire = pixel.detail.y;
#if SHOW == SHOW_ALBEDO
    return srgb_from_linear(surface.material.albedo);
#elif SHOW == SHOW_LAYERS
    return surface.label_color;
#elif SHOW == SHOW_NORMALS
    return 0.5 + 0.5 * surface.material.normal;
#elif SHOW == SHOW_HEX
    return surface.hex_weights;
#elif SHOW == SHOW_WIREFRAME
    return mix(vec3(0.5 + 0.45 * clay), vec3(0.05, 0.09, 0.16), wire);
#elif SHOW == SHOW_LOD
    vec3 hue = 0.6 + 0.38 * cos(0.9 * level + vec3(0.0, 2.1, 4.2));
    return hue * sqrt(clay) * (1.0 - 0.3 * wire);
#elif SHOW == SHOW_SHADOW
    return vec3(facing_sun > 0.0 ? sun_visibility : 0.0);
#elif SHOW == SHOW_HILLSHADE
    return vec3(max(facing_sun, 0.0));
#elif SHOW == SHOW_OCCLUSION
    return vec3(surface.material.occlusion);
#elif SHOW == SHOW_LIGHT
    return vec3(sun_visibility, surface.material.occlusion, surface.material.roughness);
#else
    return vec3(0.0);
#endif
}

vec3 debug_background() {
    return vec3(SHOW == SHOW_SHADOW ? 0.5 : SHOW == SHOW_WIREFRAME || SHOW == SHOW_LOD ? 1.0 : 0.0);
}
