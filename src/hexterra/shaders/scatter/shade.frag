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
    ivec2 texel = ivec2(gl_FragCoord.xy);
    ObjectPixel object = unpack_object(texelFetch(gbuffer_surface, texel, 0), texelFetch(object_colors, texel, 0));
    // The shadow map is read a little off the surface, so that an object does not shade its own lit side.
    vec3 lifted_eye = pixel.point_eye + object.normal * (0.004 * pixel.distance_m) + sun_direction * (object.is_foliage ? 0.06 * object.height_m : 0.0);
    vec2 visibility = light_visibility(post_under(pixel.point_eye), lifted_eye, object.height_m);

    Material material = Material(object.albedo, object.normal, 1.0, 1.0);
    vec3 radiance = evaluate_lighting(material, 0.0, visibility * vec2(object.is_foliage ? 0.4 + 0.4 * object.occlusion : 1.0, 0.3 + 0.7 * object.occlusion));
    // Leaves point every way and let light through, most of all toward an eye that faces the sun.
    float facing = max(dot(pixel.direction, sun_direction), 0.0), through = 0.15 + 0.35 * facing * facing * facing;
    radiance += (object.is_foliage ? through * object.occlusion * visibility.x : 0.0) * sun_light * object.albedo * vec3(1.1, 1.05, 0.6);

    int label = 0;
#if WITH_DATA
    label = int(scatter_labels[texelFetch(object_numbers, texel, 0).r >> SCATTER_NUMBER_BITS]);
#endif
    material.occlusion = object.occlusion;
    write_pixel(pixel, Surface(material, object.normal, visibility.x, label, vec3(0.1, 0.45, 0.1), vec3(0.3)), radiance);
}
