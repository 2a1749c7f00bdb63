// Shades the ground from the page cache.

#include <ColormapBlock>
#include <LitPagesBlock>
#include <MaterialMeansBlock>
#include <PagePoolBlock>
#include <PageTableBlock>
#include "common/read_gbuffer.glsl"
#include "common/texels.glsl"
#include "displacement/shading.glsl"
#include "lighting/shadows.glsl"
#include "lighting/write_pixel.glsl"
#include "materials/contours.glsl"
#include "page_cache/texel.glsl"
#include "page_cache/addressing.glsl"
#include "terrain/sampling.glsl"

// Blends up to two levels. A page that this frame did not ask for gives way to the next coarser one.
void read_pages(vec3 point_eye, float footprint_m, out vec4 color, out vec4 surface) {
    float blend, left = 1.0;
    int level = max(page_level(footprint_m, blend), finest_page_level);
    vec2 offset = page_offset(point_eye);
    color = surface = vec4(0.0);
    do {
        vec2 place = page_coordinates(offset, level), page = floor(place);
        ivec2 index = ivec2(page), tag = index >> PAGE_TABLE_BITS & 63;
        index = (index & (1 << PAGE_TABLE_BITS) - 1) + ivec2(0, top_page_level - level << PAGE_TABLE_BITS);
        int entry = int(read_texel(page_table, index, 1.0 / vec2(ivec2(1, PAGE_LEVELS) << PAGE_TABLE_BITS)).r);
        // Rounding to the filter's own steps makes the result the same in every slot of the pool.
        vec2 within = (floor((place - page) * float(PAGE_TEXELS * 256)) + 128.25) / 256.0;
        vec2 uv = (vec2(entry & 255, entry >> 8 & 255) * float(PAGE_TEXELS + 1) + within) * page_pool_texel;

        bool is_present = entry >> 16 == (1 << 12 | tag.y << 6 | tag.x);
        float weight = level == top_page_level ? left : is_present ? left - blend : 0.0;
#if LIT_PAGES
        color += weight * textureLod(page_radiances, uv, 0.0);
#else
        color += weight * textureLod(page_colors, uv, 0.0);
        surface += weight * textureLod(page_surfaces, uv, 0.0);
#endif
        left -= weight;
        blend = 0.0;
        level++;
    } while (left > 0.0);
}

void main() {
    const bool HAS_GLOSS = GLOSSY == 1 && COLORMAP == 0;
    Pixel pixel = read_pixel();
    vec4 block = textureLod(page_blocks, gl_FragCoord.xy * page_blocks_per_px, 0.0), color, surface;
    read_pages(pixel.point_eye, pixel.size_m * block.a, color, surface);
#if LIT_PAGES
    vec4 lit = unpack_radiance(color);
#if CLOUD_SHADOWS
    lit = with_less_sun(lit, cloud_sun_visibility(pixel.point_eye));
#endif
    vec3 radiance = HAS_GLOSS ? lit.rgb + sun_light * (lit.a * sheen_toward(pixel.direction)) : lit.rgb;
#else
    Material material = unpack_material(color, surface);
#if CONTOURS
    float elevation_m = read_elevation(post_under(pixel.point_eye), pixel.size_m, true).x;
    material.albedo = with_contours(material.albedo, elevation_m, contour_rise_m(elevation_m));
#endif
    float specular = HAS_GLOSS ? ggx_specular(normalize(material.normal), pixel.direction, material.roughness) : 0.0;
    vec2 visibility = light_visibility(post_under(pixel.point_eye), pixel.point_eye, 0.0);
    visibility.x *= displaced_sun_visibility(dot(material.normal, sun_direction));
    vec3 radiance = evaluate_lighting(material, specular, visibility);
#endif
    write_radiance(mix(block.rgb, radiance, haze_transmittance(haze, pixel.point_eye, pixel.direction, pixel.distance_m)));
}
