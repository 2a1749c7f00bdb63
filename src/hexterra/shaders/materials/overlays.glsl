// What lies over the layers: a colour map and a drape.

#include <ColormapBlock>
#include <DrapeBlock>
#include "common/material.glsl"
#include "materials/ground_point.glsl"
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

// It shows the measured surface alone, so nothing of the layers is left.
Cover colormap_cover(GroundPoint point) {
    float share = clamp(0.5 + (point.elevation_m - colormap_middle_m) * colormap_share_per_m, 0.0, 1.0);
    vec3 albedo = textureLod(colormap, vec2((255.0 * share + 0.5) / 256.0, 0.5), 0.0).rgb;
    return Cover(Material(albedo, point.normal, 1.0, 1.0), 1.0, 1.0, vec3(1.0), Relief(vec3(0.0), 0.0, 0.0), 0.0);
}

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
