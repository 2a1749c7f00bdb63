// Crags, ledges and hummocks that the heights are too coarse to hold. They bump and mottle the ground,
// and they make the layers' borders wander. Two maps, for level ground and for faces, are hex-tiled at
// up to three scales; a scale drops out once its tile is a few dozen pixels wide.

#include "material_maps.glsl"

uniform sampler2D relief_atlas;  // Slope along s and t, height, tone.
uniform vec2 relief_texel;
uniform vec4 relief_slot;
uniform vec4 relief_scale;       // As in Maps, for the largest scale.
uniform vec4 relief_eye_part[3];
uniform ivec4 relief_eye_whole[3];
uniform vec2 relief_steps;       // How many times smaller each scale is than the last, and how many there are.
uniform float relief_face_x;     // How far right of the level ground's map the faces' lies.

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

    Maps maps = Maps(relief_slot, relief_scale, vec4(1.0, 7.0, 0.0, 1.0), vec4(0.0, 0.0, vec2(128.0 / 255.0)), vec4(0.0), relief_eye_part[0], relief_eye_whole[0]);
    Relief sum = Relief(vec3(0.0), 0.0, 0.0);
    // Plains have no large crags, and made-up ones would drown the small forms that they really have.
    float rugged = min(0.18 + 3.5 * sqrt(max(1.0 - normal.z * normal.z, 0.0)), 1.0);
    vec3 strength = vec3(rugged, 1.0, 0.3 + 0.7 * rugged);
    float scale = 0.0, shown = 1.0;
    do {
        Levels levels = choose_levels(maps, 0.7 * footprint_m, relief_texel);
        vec3 weights = shares;
        do {
            float weight;
            vec3 axis = take_next(weights, weight);
            Levels placed = levels;
            placed.fine.z += (1.0 - axis.z) * relief_face_x;
            placed.coarse.z += (1.0 - axis.z) * relief_face_x;
            maps.tiling.x = mix(0.05, 1.0, axis.z);  // Ledges stay nearly level.
            Texel plane = read_plane(relief_atlas, relief_atlas, false, maps, placed, plane_axes(axis, normal), point_eye);
            vec3 gains = weight * shown * strength;
            sum = Relief(sum.gradient + gains.x * plane.gradient, sum.height + gains.y * plane.finish.x, sum.tone + gains.z * plane.finish.y);
        } while (any_left(weights));

        maps.scale.x *= relief_steps.x;
        maps.eye_part = scale == 0.0 ? relief_eye_part[1] : relief_eye_part[2];
        maps.eye_whole = scale == 0.0 ? relief_eye_whole[1] : relief_eye_whole[2];
        strength = scale == 0.0 ? vec3(0.4 + 0.4 * rugged, 0.4, 0.7) : vec3(0.3, 0.16, 0.35);
        shown = 1.0 - smoothstep(0.008, 0.02, footprint_m * maps.scale.x);
    } while (++scale < relief_steps.y && shown > 0.0);
    // The maps hold four deviations either way.
    return Relief(surface_gradient(sum.gradient, normal), 8.0 * sum.height, 8.0 * sum.tone);
}
