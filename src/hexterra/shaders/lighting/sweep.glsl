// The shadow sweep as three passes. Its twin is terrain/analysis/shadows.py.
//
// Sunlight runs down the rows of the turned grid. A row of N posts is crossed by N + 1 rays: one before each
// post, and one after the last. sweep_ground.frag finds the ground under each ray, lifted by the ray's fall so
// that rays are level. sweep_scan.frag takes the running maximum along each (Hillis and Steele 1986, "Data
// Parallel Algorithms"). sweep_clearance.frag compares the two.

#include <SweepBlock>

const float NO_GROUND_M = -1e30;

bool is_ground(vec2 heights_m) {
    return heights_m.x > 1e-10 * NO_GROUND_M;
}

// The columns that rays have moved by a row. Every pass must round this alike.
float drift_at(int row) {
    precise float columns = float(row) * sweep_drift;
    return columns;
}

// What an image holds for a texel's ray, some rows nearer to the sun.
vec2 read_along_ray(sampler2D image, ivec2 texel, int rows) {
    int row = texel.y - rows, column = texel.x - int(drift_at(texel.y)) + int(drift_at(max(row, 0)));
    vec2 heights_m = texelFetch(image, max(ivec2(column, row), 0), 0).rg;
    return min(row, column) < 0 ? vec2(NO_GROUND_M) : heights_m;
}
