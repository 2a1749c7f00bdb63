// For each place where an object might stand: what the ground there allows, and its colour.

#include "displacement/point.glsl"
#include "materials/material.glsl"

out vec4 suitability_out;

void main() {
    DrawnGround drawn = ground_at_point();
    GroundPoint point = drawn.measured;
    point.footprint = round_footprint(0.4);
    Ground ground = material(point);
    vec2 share = scatter_share(0, point, ground.weights, stand_noise(point, ground.relief));
    // Three bytes fit a float exactly.
    float color = dot(round(255.0 * sqrt(clamp(ground.material.albedo, 0.0, 1.0))), vec3(1.0, 256.0, 65536.0));
    suitability_out = vec4(drawn.has_data ? share.x : 0.0, share.y, color, 0.0);
}
