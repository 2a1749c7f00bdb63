// Crags, ledges and hummocks that the heights are too coarse to hold. They bump and mottle the ground,
// and they make the layers' borders wander. Two maps, for level ground and for faces, are hex-tiled at
// up to three scales; a scale drops out once its tile is a few dozen pixels wide.

#include "material_maps.glsl"

uniform sampler2D relief_atlas;  // Slope along s and t, height, tone.
uniform float relief_tiles_per_m;  // Of the largest scale.
uniform vec4 relief_eye_part[3];
uniform ivec4 relief_eye_whole[3];
uniform vec2 relief_steps;       // How many times smaller each scale is than the last, and how many there are.

// As materials/relief.py makes the two maps, and rendering/map_atlas.py lays them side by side. Constants
// save a tenth of the shading on llvmpipe.
const float RELIEF_SIDE = 1024.0, RELIEF_LAST_LEVEL = 10.0, RELIEF_SLOPE_SPAN = 5.0;
const vec2 RELIEF_TEXEL = 1.0 / vec2(3.0 * RELIEF_SIDE + 8.0, RELIEF_SIDE + 2.0 * RELIEF_LAST_LEVEL + 2.0);

struct Relief {
    vec3 gradient;  // In the surface.
    float height;   // Both have mean 0 and a deviation of about 1.
    float tone;
};

Relief read_relief(vec3 point_eye, vec3 normal, float footprint_m) {
    // Steep ground takes the faces' map sooner and more sharply than a plain triplanar blend would.
    vec3 shares = normal * normal * vec3(1.9, 1.9, 1.0);
    shares *= shares;
    shares *= shares;
    shares = max(shares / (shares.x + shares.y + shares.z) - 0.1, 0.0);
    shares *= inversesqrt(dot(shares, shares));

    Relief sum = Relief(vec3(0.0), 0.0, 0.0);
    // Plains have no large crags, and made-up ones would drown the small forms that they really have.
    float rugged = min(0.18 + 3.5 * sqrt(max(1.0 - normal.z * normal.z, 0.0)), 1.0);
    vec3 strength = vec3(rugged, 1.0, 0.3 + 0.7 * rugged);
    float scale = 0.0, shown = 1.0, tiles_per_m = relief_tiles_per_m;
    do {
        Maps maps = Maps(
            vec4(0.0, 0.0, vec2(RELIEF_SIDE)),
            vec4(tiles_per_m, 1.0, RELIEF_LAST_LEVEL, RELIEF_SLOPE_SPAN),
            vec4(1.0, 7.0, 0.0, 1.0),
            vec4(0.0, 0.0, vec2(128.0 / 255.0)),
            vec4(0.0),
            scale == 0.0 ? relief_eye_part[0] : scale == 1.0 ? relief_eye_part[1] : relief_eye_part[2],
            scale == 0.0 ? relief_eye_whole[0] : scale == 1.0 ? relief_eye_whole[1] : relief_eye_whole[2]
        );
        Levels levels = choose_levels(maps, 0.85 * footprint_m, RELIEF_TEXEL);
        vec3 weights = shares;
        do {
            float weight;
            vec3 axis = take_next(weights, weight);
            Levels placed = levels;
            placed.fine.z += 0.5 - 0.5 * axis.z;
            placed.coarse.z += 0.5 - 0.5 * axis.z;
            maps.tiling.x = mix(0.05, 1.0, axis.z);  // Ledges stay nearly level.
            Texel plane = read_plane(relief_atlas, relief_atlas, false, maps, placed, plane_axes(axis, normal), point_eye);
            vec3 gains = weight * shown * strength;
            sum = Relief(sum.gradient + gains.x * plane.gradient, sum.height + gains.y * plane.finish.x, sum.tone + gains.z * plane.finish.y);
        } while (any_left(weights));

        tiles_per_m *= relief_steps.x;
        strength = scale == 0.0 ? vec3(0.4 + 0.4 * rugged, 0.4, 0.7) : vec3(0.3, 0.16, 0.35);
        shown = 1.0 - smoothstep(0.008, 0.02, footprint_m * tiles_per_m);
    } while (++scale < relief_steps.y && shown > 0.0);
    // The maps hold four deviations either way.
    return Relief(surface_gradient(sum.gradient, normal), 8.0 * sum.height, 8.0 * sum.tone);
}
