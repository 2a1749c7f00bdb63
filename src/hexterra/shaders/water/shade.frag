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

// What a ray meets at the progress of the `traced` rays around it. If the land there is further off, the ray goes on
// to that; but where they met nothing, it counts only land that it nearly touches.
vec4 land_along(vec2 start, vec2 span, float depth_m, vec2 traced) {
    float found_m = abs(read_mirror_depth_m(start + span * traced.x));
    bool is_sky = found_m > 1e29;
    float reached = max(traced.x, is_sky ? 0.0 : 1.0 - depth_m / found_m);
    float share = clamp(is_sky ? 0.0 : 5.0 * traced.x / reached - 3.9, traced.y * traced.y, 1.0);
    return share * textureLod(mirror_land, start + span * reached, 0.0);
}

// Ripples change a ray's direction, but hardly how far it goes. So that is taken from the rays of still water:
// `traced` is their progress, and the share of them that met land.
vec4 mirrored_land(Pixel pixel, vec3 reflected, float spread, vec2 traced) {
    vec3 start_eye = bent(pixel.point_eye);
    float depth_m = mirror_depth_m(start_eye);
    vec2 start = mirror_uv(start_eye), end = mirror_end_uv(reflected), span = end - start;
    vec2 blur = mirror_end_uv(reflected + spread * UP) - end;
    // The reads keep their places. Jittered ones would print a pattern wherever land and sky are mixed.
    vec4 inner = land_along(start, span - 0.25 * blur, depth_m, traced) + land_along(start, span + 0.25 * blur, depth_m, traced);
    vec4 outer = land_along(start, span - 0.8 * blur, depth_m, traced) + land_along(start, span + 0.8 * blur, depth_m, traced);
    return 0.29 * inner + 0.21 * outer;
}

Surroundings surroundings(Pixel pixel, vec3 reflected, float spread) {
    Surroundings around = Surroundings(vec4(0.0), vec4(0.0), vec4(0.0));
#if SHOW == SHOW_SHADED
    vec3 bed = picture_radiance(texel_at(shaded_picture, gl_FragCoord.xy).rgb);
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
    around.mirrored = mirrored_land(pixel, reflected, spread, clamp(hit.xz / max(hit.y, 1e-3), 1e-6, 1.0)) * (hit.y / max(hit.a, 1e-3));
    // A near bank hides the far shore.
    around.far_shore *= min((1.0 - around.mirrored.a) / max(around.far_shore.a, 1e-3), 1.0);
#endif
#endif
    return around;
}

void main() {
    water = texel_at(water_pixels, gl_FragCoord.xy).rg;
    int kind = int(water.x);
    if (kind == WATERPIXEL_NONE || kind == WATERPIXEL_WALL) discard;
    float depth_m = min(texel_at(gbuffer_depth, gl_FragCoord.xy).r, 1e10);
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
