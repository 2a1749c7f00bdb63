// For each block of pixels, follows the ray that still water reflects: through the picture's depths, and through a
// coarse map of the land for where that fails. After McGuire and Mara 2014, "Efficient GPU Screen-Space Ray Tracing".

#include <GBufferBlock>
#include <TraceBlock>
#include <WaterImageBlock>
#include <WaterPixel>
#include "water/far_shore.glsl"
#include "water/mirror.glsl"
#include "water/ripples.glsl"

flat in vec3 haze;

layout(location = 0) out vec4 hit_out;  // See `traced_hits` and `traced_far_shore`.
layout(location = 1) out vec4 far_shore_out;

struct Hit {
    float progress;   // Where the ray met land, or else where it passed closest over it. See `mirror_end_uv`.
    float weight;     // 0 if there is no such land, or it lies at the picture's edge.
    bool has_met;
    float certainty;  // 0 if the ray left the picture, or ended behind something nearer.
};

// Depth rises with height in a picture of terrain, so the ray can safely go on to whatever depth it finds in front of it.
Hit follow(vec3 drawn_eye, vec3 reflected) {
    const int MOST_STEPS = 28;
    const float LONGEST_STEP = 0.15, FARTHEST = 0.9995;
    vec2 start = mirror_uv(drawn_eye), span = mirror_end_uv(reflected) - start;
    float depth_m = mirror_depth_m(drawn_eye), texel = 1.0 / max(length(span * vec2(textureSize(mirror_depths, 0))), 1.0);
    float progress = 1.5 * texel, safe = 0.0, closest = 0.0;
    Hit hit = Hit(0.0, 0.0, false, 0.0);
    bool is_done = mirror_depth_m(reflected) < 0.02;
    int steps = 0;
    do {
        vec2 uv = start + span * min(progress, FARTHEST);
        float found_m = read_mirror_depth_m(uv);
        float reached = 1.0 - depth_m / abs(found_m);
        // The ray passes behind only what is nearer than the water. An overhang beyond that, such as a crown, stops it.
        bool is_sky = abs(found_m) > 1e29, is_hidden = reached < -3.0 * texel - 0.02, is_land = found_m > 0.0 && !is_hidden;
        bool is_hit = is_land && reached < progress + 0.5 * texel;
        // This is 1 on the land, and 0.5 over land that is level with the water.
        float closeness = progress / max(reached, progress);
        if (!is_done) {
            hit.certainty = is_hidden ? 0.0 : smoothstep(0.0, 0.1, min(uv.y, 1.1 - uv.y));
            // Later land must be clearly closer, or neighbouring rays would choose by where their steps fall.
            if (is_hit || is_land && closeness > 1.1 * closest) {
                hit.progress = max(reached, reached < safe - 0.02 ? progress : texel);
                hit.weight = hit.certainty;
                closest = closeness;
            }
            // A ray that runs out of steps was closing in on the land.
            hit.has_met = is_hit || is_land && steps == MOST_STEPS - 1;
            is_done = is_sky || is_hit || uv.y < 0.0 || progress >= FARTHEST;
            safe = progress;
            progress += is_hidden ? 0.3 * LONGEST_STEP : clamp(reached - progress, texel, LONGEST_STEP);
        }
    } while (!is_done && ++steps < MOST_STEPS);
    return hit;
}

void main() {
    // Any of four pixels in the block that is water stands for it.
    ivec2 corner = ivec2(gl_FragCoord.xy) * TRACE_PIXELS - trace_offset, pixel = ivec2(-1);
    for (int i = 0; i < 4; i++) {
        ivec2 place = clamp(corner + (i == 0 ? ivec2(0, 3) : i == 1 ? ivec2(3, 0) : i == 2 ? ivec2(0, 1) : ivec2(2, 2)), ivec2(0), ivec2(picture_px) - 1);
        int kind = int(texelFetch(water_pixels, place, 0).r);
        pixel = kind == WATERPIXEL_CLEAR || kind == WATERPIXEL_OPAQUE ? place : pixel;
    }
    bool is_water = pixel.x >= 0;
    float depth_m = is_water ? texelFetch(gbuffer_depth, pixel, 0).r : 1.0;
    vec3 point_eye = pixel_point_eye(vec2(pixel) + 0.5, depth_m), direction = normalize(pixel_ray(vec2(pixel) + 0.5));
    vec3 normal = level_normal(point_eye), reflected = reflect(direction, normal);
    reflected.z = abs(reflected.z);

    Hit hit = Hit(0.0, 0.0, false, 0.0);
#if MIRRORED
    hit = follow(bent(point_eye), is_water ? reflected : vec3(0.0));
#endif
    // Waves that face the eye show a higher part of the sky.
    reflected = normalize(reflected + 0.2 * exposure_to_wind(point_eye) * UP);
    vec4 far_shore = reflected_far_shore(point_eye, reflected, haze, is_water && hit.certainty < 1.0) * (1.0 - hit.certainty);
    hit_out = is_water ? vec4(hit.weight * vec3(hit.progress, 1.0, hit.has_met), 1.0) : vec4(0.0);
    far_shore_out = is_water ? far_shore : vec4(0.0);
}
