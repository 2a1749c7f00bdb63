// Hex-tiled reads of an ordinary texture, which must repeat and have mipmaps.

struct HexSettings {
    float rotation;      // How far a cell may turn: 0 for bricks, 1 for any angle.
    float exponent;      // From 1 to 32. Higher gives narrower borders between cells.
    float contrast;      // From 0 to 1: how far borders lean to the brighter cell.
    bool keep_variance;  // Restore the contrast that blending loses.
    vec2 period;         // Repeats across and up one tile, for offsets to snap to. 0 leaves an axis free.
};

HexSettings hex_defaults() {
    HexSettings settings;
    settings.rotation = $rotation;
    settings.exponent = $exponent;
    settings.contrast = $contrast;
    settings.keep_variance = $keep_variance;
    settings.period = vec2(0.0, 0.0);
    return settings;
}

// The three reads around a point.
struct HexTaps {
    vec4 texels[3];
    vec2 rotations[3];
    vec3 weights;
    vec4 mean;  // Of the whole texture: its last mip level.
};

// Converts the engine's UV to one whose v runs up the image, or back.
vec2 hex_upright(vec2 uv) {
    return uv * vec2(1.0, HEX_V_UP);
}

HexTaps hex_taps(sampler2D image, vec2 uv, HexSettings settings) {
    float aspect = hex_aspect(image);
    vec2 stretch = vec2(1.0, aspect), position = hex_upright(uv) / stretch;
    vec2 along_x = dFdx(position), along_y = dFdy(position);
    HexTriangle around = hex_triangle(position, ivec2(0, 0));
    HexTaps taps;
    taps.weights = hex_weights(around.barycentric, settings.exponent, settings.keep_variance ? 0.02 : 0.0);
    taps.mean = textureLod(image, vec2(0.5, 0.5), 16.0);
    for (int i = 0; i < 3; i++) {
        vec3 corner = vec3(float(i == 0), float(i == 1), float(i == 2));
        ivec2 cell = hex_cell(around, corner);
        vec2 from_centre = hex_from_centre(around, corner), centre_uv = hex_centre_uv(cell, aspect);
        HexRead read = hex_read(from_centre, centre_uv, hex_random(cell), settings.rotation, settings.period, aspect);
        vec2 uv_along_x = hex_upright(hex_unrotate(along_x, read.rotation) * stretch);
        vec2 uv_along_y = hex_upright(hex_unrotate(along_y, read.rotation) * stretch);
        taps.texels[i] = textureGrad(image, hex_upright(read.uv), uv_along_x, uv_along_y);
        taps.rotations[i] = read.rotation;
    }
    return taps;
}

// What to multiply each read's difference from the mean by.
vec3 hex_gains(vec3 weights, bool keep_variance) {
    return weights * hex_gain(vec2(weights.x + weights.y + weights.z, dot(weights, weights)), keep_variance);
}

// In place of a plain read of a colour map. It serves for roughness and other data too.
vec4 hex_color(sampler2D image, vec2 uv, HexSettings settings) {
    HexTaps taps = hex_taps(image, uv, settings);
    vec3 biases = vec3(
        hex_color_bias(taps.texels[0].rgb, settings.contrast),
        hex_color_bias(taps.texels[1].rgb, settings.contrast),
        hex_color_bias(taps.texels[2].rgb, settings.contrast)
    );
    vec3 gains = hex_gains(taps.weights * biases, settings.keep_variance);
    vec4 sum = gains.x * (taps.texels[0] - taps.mean) + gains.y * (taps.texels[1] - taps.mean) + gains.z * (taps.texels[2] - taps.mean);
    return clamp(taps.mean + sum, 0.0, 1.0);
}

// The rise to the right and up the image, at a texel of a normal map.
vec2 hex_slope(vec4 texel) {
    vec2 normal = hex_unpack_normal(texel) * vec2(1.0, HEX_GREEN_UP);
    return clamp(-normal * inversesqrt(max(1.0 - dot(normal, normal), 1e-6)), -4.0, 4.0);
}

// In place of a plain read of a normal map. It gives a unit vector in tangent space.
// Slopes are blended, each turned with its cell. The map's mean slope would tilt each cell its own way.
vec3 hex_normal(sampler2D image, vec2 uv, HexSettings settings) {
    HexTaps taps = hex_taps(image, uv, settings);
    vec2 mean = hex_slope(taps.mean);
    vec2 first = hex_rotate(hex_slope(taps.texels[0]) - mean, taps.rotations[0]);
    vec2 second = hex_rotate(hex_slope(taps.texels[1]) - mean, taps.rotations[1]);
    vec2 third = hex_rotate(hex_slope(taps.texels[2]) - mean, taps.rotations[2]);
    vec3 biases = vec3(
        hex_slope_bias(first, settings.contrast),
        hex_slope_bias(second, settings.contrast),
        hex_slope_bias(third, settings.contrast)
    );
    vec3 gains = hex_gains(taps.weights * biases, settings.keep_variance);
    vec2 slope = gains.x * first + gains.y * second + gains.z * third;
    return normalize(vec3(-slope * vec2(1.0, HEX_GREEN_UP), 1.0));
}
