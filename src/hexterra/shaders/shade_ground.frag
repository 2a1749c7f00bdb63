// Shades the ground. With NEAR, it also reads the materials' own textures.

#include "layers.glsl"
#include "shading.glsl"
#include "shadow.glsl"
#include "terrain_slopes.glsl"

uniform float occlusion;

void main() {
    Pixel pixel = read_pixel();
    vec2 post = post_under(pixel.point_eye);
    vec4 slopes = read_slopes(post, pixel.size_m);
    vec3 normal = normalize(vec3(-slopes.xy, 1.0));
    float footprint = footprint_m(pixel, normal);

#if RELIEF
    Relief relief = read_relief(pixel.point_eye, normal, footprint);
#else
    Relief relief = Relief(vec3(0.0), 0.0, 0.0);
#endif
    float elevation_m = (eye_z + pixel.point_eye.z) / exaggeration;
    Cover cover = find_cover(elevation_m, slopes.xy / exaggeration, slopes.w / exaggeration, relief, footprint);
    Ground ground = blend_layers(cover, pixel.point_eye, normal, footprint);

    // Pale patches are also warmer, as dry grass and weathered rock are, and hollows are darker and greener.
    // Bright ground, such as snow, takes the bumps but no stains.
    float tone = ground.relief * clamp(relief.tone + 5.0 * slopes.w, -2.5, 2.5) * max(1.0 - 1.25 * ground.albedo.b, 0.0);
    float greenness = clamp(3.0 - 4.0 * ground.albedo.b / max(ground.albedo.g, 1e-4), 0.0, 1.0);
    vec3 stain = 1.0 + tone * mix(vec3(0.28, 0.25, 0.22), vec3(0.36, 0.24, 0.22), greenness);
    vec3 albedo = clamp(ground.albedo * stain, 0.0, 1.0);
    vec3 bumped = normalize(normal - surface_gradient(ground.gradient, normal) - ground.relief * relief.gradient);

    float gloss = GLOSS == 1 ? highlight(bumped, pixel.direction, ground.finish.x) * step(ground.finish.x, 0.999) : 0.0;
    float nook = clamp(0.92 + 0.2 * ground.relief * relief.height, 0.3, 1.0) / 0.92;
    float openness = mix(1.0, slopes.z * nook, occlusion) * ground.finish.y;
    float in_sun = sunlight(post, pixel.point_eye, 0.0);
    show(pixel, Surface(albedo, normal, bumped, gloss, in_sun, openness, ground.mark, ground.cells, ground.strongest.y));
}
