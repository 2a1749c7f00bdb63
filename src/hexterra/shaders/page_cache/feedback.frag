// For each block of pixels: the shape of its footprint on the ground, and the pages that it needs.

#include <FeedbackBlock>
#include <FullscreenBlock>
#include <GBufferBlock>
#include <Kind>
#include <PageRequest>
#include "common/view.glsl"
#include "displacement/shading.glsl"
#include "lighting/atmosphere.glsl"
#include "page_cache/addressing.glsl"

layout(location = 0) out vec4 block_out;  // See `page_blocks`.
layout(location = 1) out uvec2 requests_out;

const float STEEPEST_NORMAL_Z = 0.26;  // A page would smear ground steeper than 75 degrees.
const float NOT_GROUND_M = 1e12;

bool is_among_objects = false, has_small_shadow = false;

// The point at a pixel, and its depth.
vec4 ground_at(vec2 pixel) {
    pixel = floor(clamp(pixel, vec2(0.0), picture_px - 1.0)) + 0.5;
    float depth_m = min(texel_at(gbuffer_depth, pixel).r, NOT_GROUND_M);
#if MIXED_KINDS
    int kind = int(round(255.0 * texel_at(gbuffer_surface, pixel).r));
    depth_m = kind == KIND_FAR_GROUND ? depth_m : NOT_GROUND_M;
    is_among_objects = is_among_objects || kind == KIND_SCATTER;
#endif
    has_small_shadow = has_small_shadow || depth_m < NOT_GROUND_M && may_be_in_small_shadow(pixel);
    return vec4(pixel_point_eye(pixel, depth_m), depth_m);
}

// Of the steps to two opposite neighbours, the one that is less likely to cross a silhouette.
vec3 shorter_step(vec4 centre, vec4 first, vec4 second) {
    vec3 a = first.xyz - centre.xyz, b = second.xyz - centre.xyz;
    return dot(a, a) < dot(b, b) && a != vec3(0.0) || b == vec3(0.0) ? a : b;
}

uint request(vec4 point, float footprint_px) {
    float blend;
    int level = page_level(pixel_m(point.w) * footprint_px, blend);
    vec2 page = floor(page_coordinates(page_offset(point.xyz), level));
    const int HALF = 1 << (PAGE_INDEX_BITS - 1);
    ivec2 index = ivec2(page) + HALF;
    int code = ((top_page_level - level) << PAGE_INDEX_BITS | index.y) << PAGE_INDEX_BITS | index.x;
    bool is_in_range = max(abs(page.x), abs(page.y)) < float(HALF);
    return uint(point.w >= NOT_GROUND_M ? PAGEREQUEST_NONE : is_in_range ? code : PAGEREQUEST_DIRECT);
}

void main() {
    const float FAR = float(BLOCK_PIXELS);
    // A block that the picture's edge cuts short is measured over a whole block's pixels.
    vec2 corner = max(min(floor(gl_FragCoord.xy) * FAR, picture_px - FAR), 0.0);
    vec4 centre = ground_at(corner + 0.5 * FAR);
    vec4 around[4] = vec4[](ground_at(corner), ground_at(corner + FAR), ground_at(corner + vec2(FAR, 0.0)), ground_at(corner + vec2(0.0, FAR)));
    vec4 nearest = centre, farthest = centre;
    for (int i = 0; i < 4; i++) {
        nearest = around[i].w < nearest.w ? around[i] : nearest;
        farthest = farthest.w >= NOT_GROUND_M || around[i].w > farthest.w && around[i].w < NOT_GROUND_M ? around[i] : farthest;
    }

    vec3 first = shorter_step(centre, around[0], around[1]), second = shorter_step(centre, around[2], around[3]);
    vec3 normal = normalize(cross(normalize(first), normalize(second)));
    float facing = abs(dot(normal, normalize(pixel_ray(corner + 0.5 * FAR))));
    // A block that is mostly sky, or that lies across a thin ridge, tells nothing of the ground's tilt.
    bool has_tilt = centre.w < NOT_GROUND_M && max(length(first), length(second)) < 150.0 * pixel_m(centre.w) && facing > 0.0;
    // Between leaves and blades, the ground is taken to be level.
    if (is_among_objects && !has_tilt) {
        normal = vec3(0.0, 0.0, 1.0);
        facing = max(abs(normalize(pixel_ray(corner)).z), 0.12);
        has_tilt = true;
    }
    // A texel of a page is stretched on a slope, and a pixel is stretched on ground seen edge-on. The level
    // matches their areas. At the most grazing angles it is coarser still, or ragged borders would alias.
    facing = max(facing, 0.05);
    float footprint_px = has_tilt ? sqrt(max(abs(normal.z), STEEPEST_NORMAL_Z) / facing * sqrt(max(0.25 / facing, 1.0))) : 1.5;

    // The haze changes colour slowly across the picture, so it is looked up here, once for the block.
    block_out = vec4(haze_radiance(normalize(pixel_ray(corner + 0.5 * FAR))), footprint_px);
    requests_out = uvec2(request(nearest, footprint_px), request(farthest, footprint_px));
    requests_out = has_tilt && abs(normal.z) < STEEPEST_NORMAL_Z && facing > 0.2 ? uvec2(PAGEREQUEST_DIRECT) : requests_out;
    requests_out.y |= has_small_shadow ? uint(PAGEREQUEST_SMALL_SHADOW) : 0u;
}
