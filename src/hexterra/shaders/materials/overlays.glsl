// What lies over the layers: a colour map, a drape, rasters, filled polygons and contours.

#include <ColormapBlock>
#include <DrapeBlock>
#include <FillsBlock>
#include <RastersBlock>
#include "common/material.glsl"
#include "materials/contours.glsl"
#include "materials/fills.glsl"
#include "materials/ground_point.glsl"
#include "materials/rasters.glsl"
#include "materials/relief.glsl"

// The ground as overlays find it and change it.
struct Cover {
    Material material;
    float cavity;       // Ambient occlusion from the relief.
    float reflectance;  // Multiplies the albedo in lighting alone.
    vec3 grain;         // The layers' albedo over their mean.
    Relief relief;
    float relief_shown;
};

float luma(vec3 color) {
    return dot(color, vec3(0.3, 0.5, 0.2));
}

#if COLORMAP
// It shows the measured surface alone, so nothing of the layers is left.
Cover colormap_cover(GroundPoint point) {
    vec3 albedo = scale_color(0, scale_index(colormap_scale, point.elevation_m));
    return Cover(Material(albedo, point.normal, 1.0, 1.0), 1.0, 1.0, vec3(1.0), NO_RELIEF, 0.0);
}
#endif

void add_drape(inout Cover cover, GroundPoint point) {
    vec2 uv = point.post * drape_uv_scale + drape_uv_offset;
    float footprint_texels = point.footprint.width_m / drape_texel_m;
    float close = 1.0 - smoothstep(0.3, 1.0, point.footprint.width_m / drape_close_m);
    // Close up, reading a little aside turns the blur between texels into ragged patches.
    vec2 jitter = 0.3 * close * vec2(cover.relief.height, cover.relief.tone) * drape_texel;
    vec4 picture = textureLod(drape, uv + jitter, log2(footprint_texels) - 0.3) * on_raster(uv);

    // The picture has its own hues, and white has no room for much grain.
    float brightness = luma(picture.rgb) / max(picture.a, 1e-4);
    vec3 grain = mix(vec3(1.0), mix(vec3(luma(cover.grain)), cover.grain, 0.4), close * (1.0 - 0.6 * brightness));
    cover.material.albedo = min(cover.material.albedo * (1.0 - picture.a) + picture.rgb * grain, 1.0);
    // No ground is as white as a picture's white, which would burn out.
    cover.reflectance = 1.0 - 0.3 * brightness * picture.a;

    // Bumps take over where the picture runs out of texels. Dark ground is craggy, whatever layer is under it.
    float bumpiness = 1.0 - picture.a * smoothstep(0.12, 0.6, footprint_texels);
    vec3 bumped = cover.material.normal - picture.a * max(0.9 - 0.6 * brightness - cover.relief_shown, 0.0) * cover.relief.gradient;
    cover.material.normal = normalize(mix(point.normal, bumped, bumpiness));
    cover.cavity = mix(1.0, cover.cavity, bumpiness);
}

// Paints with a linear colour. Where `covered`, the ground loses its bumps and its gloss, whatever the opacity.
void paint(inout Cover cover, GroundPoint point, vec3 color, float covered, float opacity) {
    cover.material.albedo = mix(cover.material.albedo, color, covered * opacity);
    cover.material.normal = normalize(mix(cover.material.normal, point.normal, covered));
    cover.material.roughness = mix(cover.material.roughness, 1.0, covered);
    cover.material.occlusion = mix(cover.material.occlusion, 1.0, covered);
    cover.cavity = mix(cover.cavity, 1.0, covered);
    cover.reflectance = mix(cover.reflectance, 1.0, covered * opacity);
}

#ifndef DIFFERENTIABLE_ELEVATION
#define DIFFERENTIABLE_ELEVATION(point) point.elevation_m
#endif

void add_data(inout Cover cover, GroundPoint point) {
    Footprint footprint = point.footprint;
#if RASTERS
    for (int i = 0; i < RASTERS; i++) {
        vec2 place = point.post * raster_from_post[i].xy + raster_from_post[i].zw;
        vec4 color = raster_color(raster_words[i], raster_size[i], raster_scale[i], place, footprint.width_m / raster_texel_and_opacity[i].x);
        paint(cover, point, color.rgb, color.a, raster_texel_and_opacity[i].y);
    }
#endif
#if FILLS
    for (int i = 0; i < FILLS; i++) {
        vec2 place = point.post * fill_from_post[i].xy + fill_from_post[i].zw;
        float cell_size_m = fill_cell_and_opacity[i].x;
        vec4 color = fill_color(fill_grid[i], place, footprint.minor_axis.xy / cell_size_m, footprint.major_axis.xy / cell_size_m);
        paint(cover, point, color.rgb, color.a * fill_cell_and_opacity[i].y, 1.0);
    }
#endif
#if CONTOURS && !defined(FILLING_PAGES)
    float rise_m = contour_rise_m(DIFFERENTIABLE_ELEVATION(point));
    cover.material.albedo = with_contours(cover.material.albedo, point.elevation_m, rise_m);
#endif
}
