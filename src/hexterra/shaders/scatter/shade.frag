// Shades the pixels of scattered objects.

#include <ObjectGBufferBlock>
#include <ScatterLabelsBlock>
#include "common/read_gbuffer.glsl"
#include "lighting/shadows.glsl"
#include "lighting/write_pixel.glsl"
#include "scatter/gbuffer.glsl"
#include "terrain/grid.glsl"

void main() {
    Pixel pixel = read_pixel();
    ObjectPixel object = unpack_object(texel_at(gbuffer_surface, gl_FragCoord.xy), texel_at(object_colors, gl_FragCoord.xy));
    // The shadow map is read a little off the surface, so that an object does not shade its own lit side.
    vec3 lifted_eye = pixel.point_eye + object.normal * (0.004 * pixel.distance_m) + sun_direction * (object.is_foliage ? 0.06 * object.height_m : 0.0);
    vec2 visibility = light_visibility(post_under(pixel.point_eye), lifted_eye, object.height_m);

    Material material = Material(object.albedo, object.normal, 1.0, 1.0);
    vec3 radiance = evaluate_lighting(material, 0.0, visibility * vec2(object.is_foliage ? 0.4 + 0.4 * object.occlusion : 1.0, 0.3 + 0.7 * object.occlusion));
    // Leaves point every way and let light through, most of all toward an eye that faces the sun.
    float facing = max(dot(pixel.direction, sun_direction), 0.0), through = 0.15 + 0.35 * facing * facing * facing;
    radiance += (object.is_foliage ? through * object.occlusion * visibility.x : 0.0) * sun_light * object.albedo * vec3(1.1, 1.05, 0.6);
#if !NEUTRAL_LIGHT && !ORTHOGRAPHIC
    // The sky's light gets through them too, which shows most from below. It is left out from afar, where
    // they must match the canopy, and low down, where they must match the ground.
    float upward = clamp(3.0 * pixel.direction.z + 0.5, 0.0, 1.5);
    float on_leaves = (0.15 + upward) * (0.45 + 1.8 * object.occlusion) + 1.5 * object.occlusion * object.occlusion + 1.4 * max(-object.normal.z, 0.0);
    // What the leaves pass on lights the trunks, most of all from the sun's side.
    float on_wood = (1.0 - object.occlusion) * (1.2 + dot(object.normal, sun_direction));
    float from_sky = object.is_foliage ? on_leaves * clamp(1.6 * object.height_m - 0.7, 0.0, 1.0) : on_wood;
    from_sky *= (sky_light_mean.g + sky_light_slope[2].g) * (1.0 - smoothstep(10.0, 160.0, pixel.distance_m));
    radiance += from_sky * object.albedo * vec3(1.35, 1.2, 0.75);
#endif

    int label = 0;
#if WITH_DATA
    label = int(scatter_labels[texelFetch(object_numbers, ivec2(gl_FragCoord.xy), 0).r >> SCATTER_NUMBER_BITS]);
#endif
    material.occlusion = object.occlusion;
    write_pixel(pixel, Surface(material, object.normal, visibility.x, label, vec3(0.1, 0.45, 0.1), vec3(0.3)), radiance);
}
