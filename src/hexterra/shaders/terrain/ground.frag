// Shades the ground directly: `material`, then lighting.

#include <ElevationBlock>
#include "common/read_gbuffer.glsl"
#include "displacement/shading.glsl"
#include "lighting/shadows.glsl"
#include "lighting/write_pixel.glsl"
#include "materials/material.glsl"
#include "terrain/sampling.glsl"

void main() {
    Pixel pixel = read_pixel();
    vec2 post = post_under(pixel.point_eye);
    vec4 slopes = read_slopes(post, pixel.size_m);
    vec3 normal = normalize(vec3(-slopes.xy, 1.0));
    vec3 surface_z = read_surface_under(pixel.point_eye, pixel.size_m, CUBIC_ELEVATION == 1 || DISPLACED_GROUND == 1 && TEXTURED == 1);
    float elevation_m = surface_z.x + surface_z.y;
    // Textures are fixed to the measured surface, as they are in pages, and not to the triangles that approach
    // it. On a cliff, or within a smooth cell that is large on screen, the triangles' height is the better one.
    float measured = smoothstep(0.15, 0.26, normal.z) * (DISPLACED_GROUND == 1 ? 1.0 : 1.0 - smoothstep(16.0, 48.0, cell_m.x / pixel.size_m));
    float measured_z = (surface_z.x * exaggeration - eye_z) + surface_z.y * exaggeration;
    vec3 point_eye = vec3(pixel.point_eye.xy, mix(pixel.point_eye.z, measured_z, measured));
    Position position = Position(eye_anchor, eye_from_anchor + point_eye);
    Ground ground = material(ground_point(position, post, elevation_m, slopes, pixel_footprint(pixel.size_m, pixel.direction, normal)));

    int strongest = 0;
    float most = ground.weights[0];
    vec3 label_color = vec3(0.0);
    vec4 four_weights = vec4(0.0);  // Of layers 0 to 3, or of 4 to 7.
    for (int i = 0; i < LAYERS; i++) {
        strongest = ground.weights[i] > most ? i : strongest;
        most = max(most, ground.weights[i]);
        label_color += ground.weights[i] * layer_label_color[i];
        four_weights += ground.weights[i] * vec4(equal(ivec4(i), ivec4(0, 1, 2, 3) + (SHOW == SHOW_LAST_WEIGHTS ? 4 : 0)));
    }

    vec2 visibility = light_visibility(post, pixel.point_eye, 0.0);
    visibility.x *= displaced_sun_visibility(dot(ground.material.normal, sun_direction));
    Surface surface = Surface(ground.material, displaced_normal(normal), visibility.x, ground.canopy_label < 0 ? strongest : ground.canopy_label, label_color, ground.hex_weights);
    float specular = GLOSSY == 1 ? ggx_specular(ground.material.normal, pixel.direction, ground.material.roughness) : 0.0;
    ground.material.albedo *= ground.reflectance;
    write_pixel(pixel, surface, evaluate_lighting(ground.material, specular, visibility));
#if SHOW == SHOW_FIRST_WEIGHTS || SHOW == SHOW_LAST_WEIGHTS
    color_out = four_weights;
#endif
}
