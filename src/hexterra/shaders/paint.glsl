// What lies over the layers: a colour map, a drape, and the wet band at the water's edge.

#include "relief.glsl"
#include "ripples.glsl"
#include "shading.glsl"

uniform sampler2D colormap;
uniform vec2 colormap_range;  // The middle elevation, and 1 / the span.
uniform sampler2D drape;      // Linear colour times alpha, and alpha.
uniform vec4 drape_place;     // The scale and the offset from a post to uv.
uniform vec4 drape_texel;     // A texel in uv and in metres, and the pixel size below which detail shows.
uniform float water_level_m;

// `grain` is the layers' albedo over their mean, and `relief_shown` how much of the relief they took.
void paint(
    inout vec3 albedo, inout vec3 bumped, inout float nook,
    vec3 grain, Relief relief, float relief_shown, vec3 normal, vec2 post, float elevation_m, float footprint_m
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
    vec2 aside = 0.3 * close * vec2(relief.height, relief.tone) * drape_texel.xy;
    vec4 picture = textureLod(drape, uv + aside, log2(pixel_texels) - 0.3) * on_raster(uv);

    // The picture has its own hues, and white has no room for much grain.
    float brightness = dot(picture.rgb, vec3(0.3, 0.5, 0.2)) / max(picture.a, 1e-4);
    grain = mix(vec3(dot(grain, vec3(0.3, 0.5, 0.2))), grain, 0.4);
    grain = mix(vec3(1.0), grain, close * (1.0 - 0.6 * brightness));
#if SHOW == SHADED
    picture.rgb *= 1.0 - 0.3 * brightness;  // No ground is as white as a picture's white, which would burn out.
#endif
    // Bumps take over where the picture runs out of texels. Dark ground is craggy, whatever layer is under it.
    float detail = 1.0 - picture.a * smoothstep(0.12, 0.6, pixel_texels);
    bumped -= picture.a * max(0.9 - 0.6 * brightness - relief_shown, 0.0) * relief.gradient;
    albedo = min(albedo * (1.0 - picture.a) + picture.rgb * grain, 1.0);
    bumped = normalize(mix(normal, bumped, detail));
    nook = mix(1.0, nook, detail);
#endif
#ifdef WET_SHORE
    // Nothing grows on the strand, and its lower part is dark with water.
    float above_m = elevation_m - water_level_m + 0.12 * (relief.tone + grain.g - 1.0);
    vec2 band = (1.0 - smoothstep(vec2(0.4, 0.1), vec2(0.7, 0.4), vec2(above_m))) * (1.0 - smoothstep(1.0, 6.0, footprint_m));
    vec3 mud = sqrt(dot(albedo, vec3(0.3, 0.5, 0.2))) * vec3(0.48, 0.42, 0.32);
    albedo = mix(albedo, mud, 0.85 * band.x) * (1.0 - 0.55 * band.y);
#endif
}
