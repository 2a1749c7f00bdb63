// Contour lines, as wide in the picture on every slope. A page would squeeze them where the ground is seen
// edge-on, so pages leave them out, and they are drawn for each pixel.

#include <ContoursBlock>

#if CONTOURS
// Every line, every fifth and every 25th: their intervals, their widths, and the room that each needs.
const vec3 CONTOUR_STEPS = vec3(1.0, 5.0, 25.0), CONTOUR_WIDTHS = vec3(1.0, 2.2, 2.2), CONTOUR_ROOM = vec3(1.0, 1.5, 1.5);

const float FLOAT_STEP = 6e-8;  // The least that a float32 can change by, as a share of its value.

// `rise_m` is the change in elevation over one pixel, and `width` is in pixels.
float contour_coverage(float elevation_m, float rise_m, float interval_m, float width) {
    vec3 steps = elevation_m / interval_m * (1.0 / CONTOUR_STEPS);
    float spacing = interval_m / rise_m;
    vec3 from_line = abs(steps - round(steps)) * (spacing * CONTOUR_STEPS), widths = width * CONTOUR_WIDTHS;
    vec3 covered = clamp(0.5 * widths + 0.5 - from_line, vec3(0.0), min(widths, 1.0));
    // Lines fade out before they would crowd together.
    covered *= clamp(spacing / max(width, 0.5) * (0.4 * CONTOUR_STEPS / CONTOUR_ROOM) - 1.2, 0.0, 1.0);
    return max(covered.x, max(covered.y, covered.z));
}

// Right by the eye, neighbouring pixels may round to the same elevation.
float contour_rise_m(float elevation_m) {
    return max(length(vec2(dFdx(elevation_m), dFdy(elevation_m))), FLOAT_STEP * abs(elevation_m) + 1e-9);
}

// An albedo with all the scene's contours on it.
vec3 with_contours(vec3 albedo, float elevation_m, float rise_m) {
    // Mixing square roots is close to mixing in sRGB, in which a thin line keeps its weight.
    vec3 root = sqrt(albedo);
    for (int i = 0; i < CONTOURS; i++) {
        vec2 style = contour_interval_and_width[i];
        float above_m = max(contour_above_m[i], 16.0 * FLOAT_STEP * abs(elevation_m));
        float covered = contour_color[i].a * contour_coverage(elevation_m - above_m, rise_m, style.x, style.y);
        root = mix(root, sqrt(contour_color[i].rgb), covered);
    }
    return root * root;
}
#endif
