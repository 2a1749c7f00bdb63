// How deep the water is where the terrain does not say: over flat ground, in holes, and past its edge.

#include <BathymetryBlock>
#include <SeaBlock>
#include "terrain/grid.glsl"

float estimated_depth_m(vec2 post) {
    return textureLod(estimated_depths, post * estimate_uv_scale + estimate_uv_offset, 0.0).r;
}

// Carries the depth at the terrain's edge on to the open sea. It is negative where the coast goes on.
float open_sea_depth_m(vec3 point_eye, float at_edge_m) {
    vec2 place = (eye_xy + point_eye.xy) / half_size_m;
    float beyond = length(max(abs(place) - 1.0, 0.0)), turns = atan(place.x, place.y) / 6.283185;
    float bays = sqrt(beyond);
    turns += 0.012 * min(8.0 * beyond, 1.0) * (sin(9.0 * bays) + 0.5 * sin(23.0 * bays + 40.0 * turns));
    float share = textureLod(sea_shares, vec2(fract(turns) * (1.0 - 1.0 / float(SEA_BEARINGS)) + 0.5 / float(SEA_BEARINGS), 0.5), 0.0).r;
    float offshore_m = sea_depth_m * clamp(4.0 * share - 2.0, -1.0, 1.0);
    return beyond > 0.0 ? mix(max(at_edge_m, -0.3 * sea_depth_m), offshore_m, 1.0 - exp(-12.0 * beyond)) : at_edge_m;
}
