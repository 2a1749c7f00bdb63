// What the shader of every kind of surface starts from and ends with.

#include "display.glsl"
#include "light.glsl"
#include "view.glsl"

// The values of SHOW: rendering/shading_pass.py has the same list.
#define SHADED 0
#define ALBEDO 1
#define LAYER_MARKS 2
#define NORMALS 3
#define HEX 4
#define WIRES 5
#define LEVELS 6
#define SHADOW 7
#define DATA 8
#define LIGHT 9
#define FIRST_WEIGHTS 10
#define LAST_WEIGHTS 11

uniform sampler2D depths;
uniform sampler2D surfaces;
uniform sampler2D model_shade;  // The shares of the sun and of the sky that models hide.

out vec4 result;

struct Pixel {
    vec3 point_eye;
    vec3 direction;
    float distance_m;
    float size_m;
    vec2 detail;  // See write_surface.
};

Pixel read_pixel() {
    // Neighbours of another kind run this code too, unseen. The limit keeps their numbers finite.
    float depth_m = min(texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r, 1e10);
    vec3 ray = pixel_ray(gl_FragCoord.xy);
    float shrink = inversesqrt(dot(ray, ray));
    vec2 detail = texelFetch(surfaces, ivec2(gl_FragCoord.xy), 0).gb;
    return Pixel(pixel_point_eye(gl_FragCoord.xy, depth_m), ray * shrink, depth_m / shrink, pixel_m(depth_m), detail);
}

// How wide to filter a texture. A grazing pixel covers a long strip; a width between the strip's two
// keeps the ground sharp without sparkle, for the price of one read.
float footprint_m(Pixel pixel, vec3 normal) {
    return pixel.size_m * inversesqrt(max(abs(dot(pixel.direction, normal)), 0.06));
}

struct Surface {
    vec3 albedo;
    vec3 normal;   // Without bumps.
    vec3 bumped;
    float gloss;   // From `highlight`.
    float in_sun;
    float openness;
    vec3 mark;
    vec3 cells;
    float layer;
};

void show(Pixel pixel, Surface surface) {
#ifdef MODEL_SHADOWS
    vec2 hidden = texelFetch(model_shade, ivec2(gl_FragCoord.xy), 0).rg;
    surface.in_sun *= 1.0 - hidden.x;
#endif
    float facing_sun = dot(surface.normal, sun_direction);
    float in_sun = sun_direction.z > 0.0 ? surface.in_sun : 0.0;
    float clay = 0.3 + 0.7 * max(facing_sun, 0.0);
#if SHOW == SHADED
    vec3 light = lit(surface.albedo, surface.bumped, surface.gloss, in_sun, surface.openness);
#ifdef MODEL_SHADOWS
    // A model gives back a quarter of the light that it hides.
    light -= 0.75 * hidden.y * lit(surface.albedo, surface.bumped, 0.0, 0.0, surface.openness);
#endif
    vec3 color = developed(through_air(light, pixel.point_eye, pixel.direction, pixel.distance_m));
#elif SHOW == ALBEDO
    vec3 color = srgb_from_linear(surface.albedo);
#elif SHOW == LAYER_MARKS
    vec3 color = surface.mark;
#elif SHOW == NORMALS
    vec3 color = 0.5 + 0.5 * surface.bumped;
#elif SHOW == HEX
    vec3 color = surface.cells;
#elif SHOW == WIRES
    vec3 color = mix(vec3(0.5 + 0.45 * clay), vec3(0.05, 0.09, 0.16), pixel.detail.y);
#elif SHOW == LEVELS
    vec3 hue = 0.6 + 0.38 * cos(0.9 * round(255.0 * pixel.detail.x - 128.0) + vec3(0.0, 2.1, 4.2));
    vec3 color = hue * sqrt(clay) * (1.0 - 0.3 * pixel.detail.y);
#elif SHOW == SHADOW
    vec3 color = vec3(facing_sun > 0.0 ? in_sun : 0.0);
#elif SHOW == LIGHT
    vec3 color = vec3(in_sun, surface.openness, 0.0);
#else
    vec3 color = surface.normal;
#endif
    result = vec4(color, SHOW == DATA ? surface.layer : 1.0);
}
