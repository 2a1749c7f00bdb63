// The terrain's shadows. terrain/shadows.py explains what the map holds.

uniform sampler2D shadow_map;
uniform vec2 shadow_texel;
uniform mat2 shadow_axes;
uniform vec3 shadow_whole;           // A post p lies at texel shadow_axes * p * z + xy.
uniform vec3 shadow_placements[8];   // Indexed by level.
uniform vec2 shadow_levels;          // The finest and the coarsest in use.
uniform float shadow_reach_m;        // How far from the eye level 0 is sure to reach.

float sunlight_in(vec3 placement, vec2 post, float above_ground_m) {
    vec2 uv = (shadow_axes * post * placement.z + placement.xy) * shadow_texel;
    vec2 clearance_m = textureLod(shadow_map, uv, 0.0).rg + above_ground_m;
    // On lit ground x is at most a ray's fall over one cell; doubling y puts half shade within half a cell.
    return smoothstep(0.0, 1.0, clearance_m.x / max(clearance_m.x - 2.0 * clearance_m.y, 1e-6));
}

// The share of the sun that the terrain leaves in sight.
float sunlight(vec2 post, vec3 point_eye, float above_ground_m) {
#if SHADOWS == 0
    return 1.0;
#elif SHADOWS == 1
    return sunlight_in(shadow_whole, post, above_ground_m);
#else
    float level = clamp(log2(length(point_eye) / shadow_reach_m) + 1.0, shadow_levels.x, shadow_levels.y);
    return mix(
        sunlight_in(shadow_placements[int(level)], post, above_ground_m),
        sunlight_in(shadow_placements[int(ceil(level))], post, above_ground_m),
        fract(level)
    );
#endif
}
