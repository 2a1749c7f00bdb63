// Contour lines, as wide in the picture on every slope.

const float HEAVY_WIDTH = 2.2;  // Of every fifth line, over that of the others.

// The coverage of the lines at multiples of an interval. They fade out before they would crowd together.
float line_coverage(float elevation_m, float rise_m, float interval_m, float width, float thin_width) {
    // Level ground at a round elevation, such as the sea, lies just below its contour.
    float steps = elevation_m / interval_m - 1e-4, spacing = interval_m / rise_m;
    float from_line = abs(steps - round(steps)) * spacing;
    float covered = min(from_line + 0.5, 0.5 * width) - max(from_line - 0.5, -0.5 * width);
    return max(covered, 0.0) * smoothstep(2.5, 6.0, spacing / max(thin_width, 0.5));
}

// `rise_m` is the change in elevation over one pixel, and `width` is in pixels.
float contour_coverage(float elevation_m, float rise_m, float interval_m, float width) {
    float thin = line_coverage(elevation_m, rise_m, interval_m, width, width);
    float heavy = line_coverage(elevation_m, rise_m, 5.0 * interval_m, HEAVY_WIDTH * width, 1.5 * width);
    return max(max(thin, heavy), line_coverage(elevation_m, rise_m, 25.0 * interval_m, HEAVY_WIDTH * width, 1.5 * width));
}
