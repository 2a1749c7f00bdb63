// How water absorbs and scatters light.

#include <BathymetryBlock>

// The share of the bed's light that is left, in the colour that lasts longest. It reaches 0, so that the ground
// under deep water need not be shaded. From afar water is less clear, so that a shallow flood can be made out.
float bed_visibility(float depth_m, float size_m) {
    return max(1.05 * exp(-depth_m * (0.5 + 0.5 * sqrt(min(size_m, 36.0)))) - 0.05, 0.0);
}

// Red is absorbed first.
vec3 bed_transmittance(float depth_m, float size_m) {
    return bed_visibility(depth_m, size_m) * exp(-depth_m * vec3(0.6, 0.0, 0.12));
}

// The albedo of the water itself. It is spread over the depths that there are, so a sea floor keeps its shape.
vec3 body_color(float depth_m) {
    const vec3 SHALLOW = vec3(0.022, 0.13, 0.125), OPEN = vec3(0.006, 0.042, 0.085), DEEP = vec3(0.003, 0.016, 0.05);
    vec3 color = mix(OPEN, SHALLOW, exp(-depth_m / (3.0 + 0.04 * water_deepest_m)));
    return mix(color, DEEP, smoothstep(0.05, 0.9, depth_m / water_deepest_m));
}
