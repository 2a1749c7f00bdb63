// What hides the sun and the sky: the terrain's own shadows, and those of objects and clouds.

#include <ObjectShadowBlock>
#include <TerrainShadowBlock>
#include "clouds/clouds.glsl"
#include "scatter/shadows.glsl"

// terrain/analysis/shadows.py explains what the map holds.
float sun_visibility_in(vec3 placement, vec2 post, float above_ground_m) {
    vec2 uv = (shadow_axes * post * placement.z + placement.xy) * shadow_texel;
    vec2 clearance_m = textureLod(shadow_map, uv, 0.0).rg + above_ground_m;
    // On lit ground x is at most a ray's fall over one cell; doubling y puts half shade within half a cell.
    return smoothstep(0.0, 1.0, clearance_m.x / max(clearance_m.x - 2.0 * clearance_m.y, 1e-6));
}

// `distance_m` is from the middle of the windows.
float terrain_sun_visibility(vec2 post, float distance_m, float above_ground_m) {
#if SHADOW_WINDOWS
    float level = clamp(log2(distance_m / shadow_reach_m) + 1.0, shadow_finest_level, shadow_whole_level);
    return mix(
        sun_visibility_in(shadow_placements[int(level)], post, above_ground_m),
        sun_visibility_in(shadow_placements[int(ceil(level))], post, above_ground_m),
        fract(level)
    );
#elif TERRAIN_SHADOWS
    return sun_visibility_in(shadow_whole_placement, post, above_ground_m);
#else
    return 1.0;
#endif
}

// The shares of the sun and of the sky that objects leave in sight of this pixel. An object reflects a
// quarter of the sky's light that it hides.
vec2 object_visibility() {
#if OBJECT_SHADOWS
    return 1.0 - texelFetch(object_shadows, ivec2(gl_FragCoord.xy), 0).rg * vec2(1.0, 0.75);
#else
    return vec2(1.0);
#endif
}

// The same with the shadows of the terrain and the clouds too, for a point this high over a post.
vec2 light_visibility(vec2 post, vec3 point_eye, float above_ground_m) {
    float sun = terrain_sun_visibility(post, length(point_eye), above_ground_m) * cloud_sun_visibility(point_eye);
    return object_visibility() * vec2(sun * scatter_sun_visibility(point_eye), 1.0);
}
