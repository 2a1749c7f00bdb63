// What lies over the layers: a colour map, a drape, and the wet band at the water's edge.

#include "ripples.glsl"

uniform sampler2D colormap;
uniform vec2 colormap_range;  // The middle elevation, and 1 / the span.
uniform sampler2D drape;      // Linear colour times alpha, and alpha.
uniform vec4 drape_place;     // The scale and the offset from a post to uv.
uniform vec4 drape_texel;     // A texel in uv and in metres, and the pixel size below which detail shows.
uniform float water_level_m;

// `grain` is the layers' albedo over their mean.
void paint(
    inout vec3 albedo, inout vec3 bumped, inout float nook,
    vec3 grain, vec3 normal, vec2 post, float elevation_m, float footprint_m
) {
#ifdef COLORMAP
    float share = clamp(0.5 + (elevation_m - colormap_range.x) * colormap_range.y, 0.0, 1.0);
    albedo = textureLod(colormap, vec2((255.0 * share + 0.5) / 256.0, 0.5), 0.0).rgb;
    bumped = normal;
    nook = 1.0;
#endif
#ifdef DRAPE
    vec2 uv = post * drape_place.xy + drape_place.zw;
    float pixel_texels = footprint_m / drape_texel.z;
    float close = 1.0 - smoothstep(0.3, 1.0, footprint_m / drape_texel.w);
    // Close up, reading a little aside turns the blur between texels into ragged patches.
    vec2 aside = 0.22 * close * texel_noise(uv / drape_texel.xy, pixel_texels) * drape_texel.xy;
    vec4 picture = textureLod(drape, uv + aside, log2(pixel_texels) - 0.3) * on_raster(uv);

    // The picture has its own hues, and white has no room for much grain.
    float brightness = dot(picture.rgb, vec3(0.3, 0.5, 0.2)) / max(picture.a, 1e-4);
    grain = mix(vec3(dot(grain, vec3(0.3, 0.5, 0.2))), grain, 0.4);
    grain = mix(vec3(1.0), grain, close * (1.0 - 0.8 * brightness));
    float detail = 1.0 - picture.a * (1.0 - close * (1.0 - 0.5 * brightness));
    albedo = min(albedo * (1.0 - picture.a) + picture.rgb * grain, 1.0);
    bumped = normalize(mix(normal, bumped, detail));
    nook = mix(1.0, nook, detail);
#endif
#ifdef WET_SHORE
    float wet = 1.0 - smoothstep(0.15, 0.55, elevation_m - water_level_m + 0.5 * (nook - 1.0));
    albedo *= 1.0 - 0.55 * wet * (1.0 - smoothstep(1.0, 6.0, footprint_m));
#endif
}
