// Shades models: with their own colours or, with TEXTURED, with one material.

#include <ModelGBufferBlock>
#include <TextureRangeBlock>
#include "common/read_gbuffer.glsl"
#include "lighting/shadows.glsl"
#include "lighting/write_pixel.glsl"
#include "materials/material_set.glsl"
#include "models/normals.glsl"
#include "terrain/sampling.glsl"

void main() {
    Pixel pixel = read_pixel();
    ModelNormals normals = unpack_normals(texelFetch(gbuffer_normal, ivec2(gl_FragCoord.xy), 0));
    vec3 normal = normals.geometric;
#if TEXTURED
    Position position = Position(eye_anchor, eye_from_anchor + pixel.point_eye);
    MapSample maps = read_material(0, position, normal, pixel_footprint(pixel.size_m, pixel.direction, normal));
#else
    vec4 own = texelFetch(gbuffer_color, ivec2(gl_FragCoord.xy), 0);
    MapSample maps = MapSample(own * own, vec3(0.0), vec2(own.a, 1.0), vec3(0.3));
#endif
    vec3 shading_normal = normalize(normals.mapped - surface_gradient(maps.gradient, normal));
    Material material = Material(maps.color.rgb, shading_normal, maps.scalars.x, maps.scalars.y);

    vec2 post = post_under(pixel.point_eye);
    float above_ground_m = eye_z - read_elevation(post, pixel.size_m, false).x * exaggeration + pixel.point_eye.z;
    vec2 visibility = light_visibility(post, pixel.point_eye, max(above_ground_m, 0.0));
    vec3 radiance = evaluate_lighting(material, ggx_specular(shading_normal, pixel.direction, material.roughness), visibility);
    write_pixel(pixel, Surface(material, normal, visibility.x, LABEL_MODEL, vec3(0.6), maps.hex_weights), radiance);
}
