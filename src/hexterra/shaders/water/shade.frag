// Shades the water over the picture, in which the ground under clear water is shaded already.

#include <GBufferBlock>
#include <ReflectionBlock>
#include <TraceBlock>
#include <WaterImageBlock>
#include <WaterPixel>
#include "water/mirror.glsl"
#include "water/picture.glsl"
#include "water/surface.glsl"

vec2 water;  // This pixel of `water_pixels`.

// Ripples change a ray's direction, but hardly how far it goes. So that is taken from the ray of still water, and
// corrected once: between two ridges, the blend of two rays would end on neither.
vec4 mirrored_land(Pixel pixel, vec3 reflected, float spread, float progress) {
    vec3 start_eye = bent(pixel.point_eye);
    float depth_m = mirror_depth_m(start_eye), ahead = max(mirror_depth_m(reflected), 0.02);
    float reach_m = depth_m * progress / ((1.0 - min(progress, 0.9995)) * ahead);
    reach_m = max(reach_m, (read_mirror_depth_m(mirror_uv(start_eye + reflected * reach_m)) - depth_m) / ahead);
    vec3 hit_eye = start_eye + reflected * reach_m;
    vec2 uv = mirror_uv(hit_eye), blur = mirror_uv(hit_eye + UP * (spread * reach_m)) - uv;
    // The reads keep their places. Jittered ones would print a pattern wherever land and sky are mixed.
    vec4 inner = textureLod(mirror_land, uv - 0.25 * blur, 0.0) + textureLod(mirror_land, uv + 0.25 * blur, 0.0);
    vec4 outer = textureLod(mirror_land, uv - 0.8 * blur, 0.0) + textureLod(mirror_land, uv + 0.8 * blur, 0.0);
    return 0.29 * inner + 0.21 * outer;
}

Surroundings surroundings(Pixel pixel, vec3 reflected, float spread) {
    Surroundings around = Surroundings(vec4(0.0), vec4(0.0), vec4(0.0));
#if SHOW == SHOW_SHADED
    vec3 bed = picture_radiance(texelFetch(shaded_picture, ivec2(gl_FragCoord.xy), 0).rgb);
    around.bed = int(water.x) == WATERPIXEL_CLEAR ? vec4(bed, 1.0) : vec4(0.0);
#endif
#if REFLECTIONS
    vec2 per_pixel = 1.0 / vec2(TRACE_PIXELS * textureSize(traced_hits, 0)), uv = (gl_FragCoord.xy + vec2(trace_offset)) * per_pixel;
    vec4 hit = textureLod(traced_hits, uv, 0.0);
    // A ray that ripples turn upward sees what still water shows lower in the picture.
    float turn_px = ORTHOGRAPHIC == 1 ? 0.0 : (reflected.z + pixel.direction.z) / pixel_size;
    vec2 rippled = uv + vec2(0.0, 8.0 * turn_px / (8.0 + abs(turn_px)) * per_pixel.y);
    around.far_shore = textureLod(traced_far_shore, rippled, 0.0) / max(textureLod(traced_hits, rippled, 0.0).a, 0.1);
#if MIRRORED
    around.mirrored = mirrored_land(pixel, reflected, spread, hit.x / max(hit.y, 1e-3)) * (hit.y / max(hit.a, 1e-3));
#endif
#endif
    return around;
}

void main() {
    water = texelFetch(water_pixels, ivec2(gl_FragCoord.xy), 0).rg;
    int kind = int(water.x);
    if (kind == WATERPIXEL_NONE || kind == WATERPIXEL_WALL) discard;
    float depth_m = min(texelFetch(gbuffer_depth, ivec2(gl_FragCoord.xy), 0).r, 1e10);
    vec3 ray = pixel_ray(gl_FragCoord.xy);
    Pixel pixel;
    pixel.point_eye = pixel_point_eye(gl_FragCoord.xy, depth_m);
    pixel.direction = normalize(ray);
    pixel.distance_m = depth_m * length(ray);
    pixel.size_m = pixel_m(depth_m);
    pixel.detail.xy = vec2(0.0);
    if (CUT_SIDES == 1 && kind == WATERPIXEL_SIDE) shade_side(pixel, abs(water.y));
    else shade_top(pixel, abs(water.y), max(water.y, 0.0));
}
