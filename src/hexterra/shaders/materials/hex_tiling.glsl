// Mikkelsen 2022, "Practical Real-Time Hex-Tiling".
// For maintainers: this is also GLSL 300 es, and export/engines/shader.py lists what else it must avoid.
//
// Positions are in tile widths, with s to the right and t up the image. Hexagonal cells cover the plane.
// Each reads the texture with its own offset and rotation, and a point blends the three cells around it.

// The lattice repeats HEX_REPEATS times in a tile: one column across, two rows up.
#ifdef HEX_SHEET
// For a sheet that tiles, it is stretched a little, to a whole number of repeats. The texture is not.
#define HEX_REPEATS (vec2(hex_sheet_repeats) / hex_sheet_extent)
#else
const vec2 HEX_REPEATS = vec2(3.46410162, 2.0);
#endif

// The triangle of cell centres around a point.
struct HexTriangle {
    ivec2 cell;       // The first corner. The others are a step along each lattice axis.
    float direction;  // Of those steps: 1 or -1.
    vec3 barycentric;
};

// Far from the origin, take a whole number of repeats off the position and give them as `origin`.
HexTriangle hex_triangle(vec2 position, ivec2 origin) {
    vec2 repeats = position * HEX_REPEATS;
    vec2 skewed = vec2(repeats.x - repeats.y, 2.0 * repeats.y), whole = floor(skewed), part = skewed - whole;
    bool upper = part.x + part.y >= 1.0;
    part = upper ? 1.0 - part : part;
    HexTriangle around;
    around.cell = ivec2(whole) + ivec2(origin.x - origin.y, 2 * origin.y) + (upper ? 1 : 0);
    around.direction = upper ? -1.0 : 1.0;
    around.barycentric = vec3(max(1.0 - part.x - part.y, 0.0), part);
    return around;
}

// The cell at the corner that `corner` marks with a 1.
ivec2 hex_cell(HexTriangle around, vec3 corner) {
    ivec2 cell = around.cell + ivec2(corner.yz * around.direction);
#ifdef HEX_SHEET
    // The cells along the top and the right are those along the bottom and the left.
    if (cell.y >= 2 * hex_sheet_repeats.y) cell += ivec2(1, -2) * hex_sheet_repeats.y;
    cell.x -= hex_sheet_repeats.x * int(floor((float(cell.x) + 0.5) / float(hex_sheet_repeats.x)));
#endif
    return cell;
}

vec2 hex_from_centre(HexTriangle around, vec3 corner) {
    vec2 skewed = (around.barycentric.yz - corner.yz) * around.direction;
    return vec2(skewed.x + 0.5 * skewed.y, 0.5 * skewed.y) / HEX_REPEATS;
}

// Each corner's weight before its bias. Taking `cut` off each lets half of the reads be skipped.
vec3 hex_weights(vec3 barycentric, float exponent, float cut) {
    vec3 squared = barycentric * barycentric, exponents = vec3(exponent, exponent, exponent);
    vec3 sharp = exponent == 7.0 ? squared * squared * squared * barycentric : pow(max(barycentric, 1e-9), exponents);
    return max(sharp / (sharp.x + sharp.y + sharp.z) - cut, 0.0);
}

// Where a cell reads, and the (cosine, sine) by which its picture appears rotated.
struct HexRead {
    vec2 uv;
    vec2 rotation;
};

vec2 hex_rotate(vec2 v, vec2 rotation) {
    return vec2(rotation.x * v.x - rotation.y * v.y, rotation.y * v.x + rotation.x * v.y);
}

// Undoes a rotation. Screen derivatives of the position go through this, so that mip levels have no seams.
vec2 hex_unrotate(vec2 v, vec2 rotation) {
    return hex_rotate(v, vec2(rotation.x, -rotation.y));
}

// An offset in [0, 1) and an angle in [-1, 1). Integers give every driver the same result.
vec3 hex_random(ivec2 cell) {
    uint bits = uint(cell.x) * 0x9e3779b1u + uint(cell.y) * 0x85ebca77u + 0x27d4eb2fu;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 13u)) * 0x297a2d39u;
    bits ^= bits >> 15u;
    ivec3 fields = ivec3(int(bits & 2047u), int((bits >> 11u) & 2047u), int(bits >> 22u));
    return vec3(fields) / vec3(2048.0, 2048.0, 512.0) - vec3(0.0, 0.0, 1.0);
}

// The place of a cell's centre in a texture that is `aspect` times as wide as it is high. Integer
// overflow does the wrapping, so this stays exact at any distance.
vec2 hex_centre_uv(ivec2 cell, float aspect) {
    ivec2 steps = ivec2(fract(vec2(0.5, 0.5 * aspect) / HEX_REPEATS) * 16777216.0);
    return vec2((ivec2(2 * cell.x + cell.y, cell.y) * steps) & ivec2(16777215, 16777215)) / 16777216.0;
}

// `period` snaps the offset to whole repeats of the pattern, on each axis where it is not 0.
HexRead hex_read(vec2 from_centre, vec2 centre_uv, vec3 random, float most_rotation, vec2 period, float aspect) {
    float angle = random.z * most_rotation * 3.14159265;
    vec2 snapped = floor(random.xy * period) / max(period, 1.0);
    vec2 offset = vec2(period.x > 0.0 ? snapped.x : random.x, period.y > 0.0 ? snapped.y : random.y);
    HexRead read;
    read.rotation = vec2(cos(angle), sin(angle));
    read.uv = hex_unrotate(from_centre, read.rotation) * vec2(1.0, aspect) + centre_uv + offset;
    return read;
}

// Weights are biased toward the brighter colour and the steeper bump, so that features stay whole at borders.
float hex_color_bias(vec3 color, float contrast) {
    return mix(1.0, dot(color, vec3(0.299, 0.587, 0.114)), contrast) + 1e-6;
}

float hex_slope_bias(vec2 slope, float contrast) {
    float squared = dot(slope, slope);
    return mix(1.0, sqrt(squared / (1.0 + squared)), contrast) + 1e-6;
}

// What to multiply the weighted sum of differences from the mean by, given the sums of the weights and of
// their squares. Mixing unrelated reads loses contrast; dividing by the root of the squares keeps it
// (Heitz and Neyret 2018, "High-Performance By-Example Noise using a Histogram-Preserving Blending Operator").
float hex_gain(vec2 sums, bool keep_variance) {
    return keep_variance ? inversesqrt(sums.y) : 1.0 / sums.x;
}

// Red, green or blue, so that three cells that meet all differ.
vec3 hex_debug_color(ivec2 cell) {
    uint channel = (uint(cell.x - cell.y) + 0x60000000u) % 3u;
    return vec3(float(channel == 0u), float(channel == 1u), float(channel == 2u));
}
