// Shades models: with their own colours or, with MAPS, with one material.

#include "material_maps.glsl"
#include "shading.glsl"
#include "shadow.glsl"
#include "terrain_tiles.glsl"

uniform sampler2D model_normals, model_colors;

uniform vec4 map_slot, map_scale, map_tiling, map_extra, map_mean_color, map_eye_part;
uniform ivec4 map_eye_whole;
uniform sampler2D color_atlas, detail_atlas;
uniform vec2 map_texel;

float above_ground_m(vec2 post, Pixel pixel) {
    vec3 page = find_page(post, int(level_for(pixel.size_m)));
    vec2 texel = post * page.z + page.xy, share = fract(texel);
    vec4 posts = textureGather(tile_heights, (floor(texel) + 1.0) * atlas_texel);
    vec2 rows = mix(posts.wx, posts.zy, share.x);
    return max(eye_z - mix(rows.x, rows.y, share.y) * exaggeration + pixel.point_eye.z, 0.0);
}

void main() {
    Pixel pixel = read_pixel();
    vec3 normal = normalize(texelFetch(model_normals, ivec2(gl_FragCoord.xy), 0).xyz + vec3(0.0, 0.0, 1e-9));
#if MAPS
    Maps maps = Maps(map_slot, map_scale, map_tiling, map_extra, map_mean_color, map_eye_part, map_eye_whole);
    Texel texel = read_material(color_atlas, detail_atlas, map_texel, maps, pixel.point_eye, normal, footprint_m(pixel, normal));
#else
    vec4 own = texelFetch(model_colors, ivec2(gl_FragCoord.xy), 0);
    Texel texel = Texel(own * own, vec3(0.0), vec2(own.a, 1.0), vec3(0.3));
#endif
    vec3 bumped = normalize(normal - surface_gradient(texel.gradient, normal));
    float gloss = highlight(bumped, pixel.direction, texel.finish.x);
    vec2 post = post_under(pixel.point_eye);
    float in_sun = sunlight(post, pixel.point_eye, above_ground_m(post, pixel));
    show(pixel, Surface(texel.color.rgb, normal, bumped, gloss, in_sun, texel.finish.y, vec3(0.6), texel.cells, 253.0));
}
