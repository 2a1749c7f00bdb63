// Shades the ground. With NEAR, it also reads the materials' own textures.

#include "layers.glsl"
#include "paint.glsl"
#include "shading.glsl"
#include "shadow.glsl"
#include "terrain_elevation.glsl"
#include "terrain_slopes.glsl"
#include "weathering.glsl"

uniform float occlusion;

void main() {
    Pixel pixel = read_pixel();
    vec2 post = post_under(pixel.point_eye);
    vec4 slopes = read_slopes(post, pixel.size_m);
    vec3 normal = normalize(vec3(-slopes.xy, 1.0));
    float footprint = footprint_m(pixel, normal);
    // The relief decides hard borders, which would alias on a slope seen edge-on. So it is filtered over
    // most of the pixel's length on the ground.
    float relief_footprint = max(footprint, 0.8 * pixel.size_m / max(abs(dot(pixel.direction, normal)), 0.04));

#if RELIEF
    Relief relief = read_relief(pixel.point_eye, normal, relief_footprint);
#else
    Relief relief = Relief(vec3(0.0), 0.0, 0.0);
#endif
    float elevation_m = read_elevation(post, pixel.size_m, CUBIC_ELEVATION == 1).x;
    Cover cover = find_cover(elevation_m, slopes.xy / exaggeration, slopes.w / exaggeration, relief, footprint, relief_footprint / footprint, post);
    Ground ground = blend_layers(cover, pixel.point_eye, normal, footprint, relief_footprint / footprint);

    vec3 albedo = weathered(ground.albedo, ground.plain, ground.relief, relief, elevation_m - ground.middle_m, slopes.w);
    vec3 bumped = normalize(normal - surface_gradient(ground.gradient, normal) - ground.relief * relief.gradient);
    // Hollows and the sides away from the brightest sky get less of it, which gives shaded ground its form.
    float nook = min(2.5 * ground.relief, 1.0) * (0.13 * relief.height - 0.4 * dot(relief.gradient.xy, vec2(-0.906, -0.423)));
    nook = 1.0 + clamp(nook, -0.7, 0.25);
    paint(albedo, bumped, nook, albedo / max(ground.plain, 1e-3), relief, ground.relief, normal, post, elevation_m, footprint);

    float gloss = GLOSS == 1 ? highlight(bumped, pixel.direction, ground.finish.x) : 0.0;
    float openness = mix(1.0, slopes.z * nook, occlusion) * ground.finish.y;
    float in_sun = sunlight(post, pixel.point_eye, 0.0);
    show(pixel, Surface(albedo, normal, bumped, gloss, in_sun, openness, ground.mark, ground.cells, ground.strongest.y));
#if SHOW == LIGHT
    result.b = ground.finish.x;
#elif SHOW >= FIRST_WEIGHTS
    result = four_weights / all_weights;
#endif
}
