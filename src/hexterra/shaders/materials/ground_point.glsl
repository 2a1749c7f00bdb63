// A point of the measured surface, which is all that `material` is told.

#include <GridBlock>
#include "materials/footprint.glsl"

struct GroundPoint {
    Position position;
    vec2 post;
    float elevation_m;
    vec3 normal;
    float rise;       // The true slope, without exaggeration, as rise over run.
    float convexity;  // Positive on crests and negative in gullies.
    float occlusion;  // The share of the sky that the land around leaves in sight.
    Footprint footprint;
};

// `slopes` are as in `tile_slopes`.
GroundPoint ground_point(Position position, vec2 post, float elevation_m, vec4 slopes, Footprint footprint) {
    vec2 true_shape = vec2(length(slopes.xy), slopes.w) / exaggeration;
    return GroundPoint(position, post, elevation_m, normalize(vec3(-slopes.xy, 1.0)), true_shape.x, true_shape.y, slopes.z, footprint);
}

// 1 within a raster that lies on the ground, and 0 past its edges.
float on_raster(vec2 uv) {
    return step(max(abs(uv.x - 0.5), abs(uv.y - 0.5)), 0.50001);
}
