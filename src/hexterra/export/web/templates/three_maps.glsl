// Hex-tiled reads of the maps of a three.js material, with the hardware's own mip levels and anisotropy.
// It follows hex_tiling.glsl, and blends as read_plane in hex_maps.glsl does.

uniform vec4 hex_tiling;  // Rotation, exponent, contrast, and 1 to keep the variance.
uniform vec2 hex_period;

// What the colour map's read leaves behind, so that the maps that share its place stay in register with it.
vec2 hex_color_uv = vec2(1e30);
vec3 hex_color_biases = vec3(1.0);
vec3 hex_cells = vec3(0.0);
float hex_pixel_tiles;

// The first map's weights. Cells fade to grey before they shrink to a pixel.
vec3 hex_weights_view() {
    return mix(hex_cells / dot(hex_cells, vec3(1.0)), vec3(1.0 / 3.0), smoothstep(0.05, 0.25, hex_pixel_tiles));
}

struct HexTaps {
    vec4 texels[3];
    vec2 rotations[3];
    vec3 weights;
    mat3 cell_colors;
    vec4 mean;
    bool keep_variance;
};

// The last mip level is the map's mean. Without one, the variance cannot be kept.
HexTaps hex_taps(sampler2D image, vec2 uv, bool mipmapped) {
    vec2 size = vec2(textureSize(image, 0)), stretch = vec2(1.0, size.x / size.y);
    vec2 position = uv / stretch, along_x = dFdx(position), along_y = dFdy(position);
    HexTriangle triangle = hex_triangle(position, ivec2(0));
    HexTaps taps;
    taps.keep_variance = mipmapped && hex_tiling.w > 0.0;
    taps.mean = mipmapped ? textureLod(image, vec2(0.5), 32.0) : vec4(0.5, 0.5, 1.0, 1.0);
    taps.weights = hex_weights(triangle.barycentric, hex_tiling.y, taps.keep_variance ? 0.02 : 0.0);
    for (int i = 0; i < 3; i++) {
        vec3 corner = vec3(equal(ivec3(i), ivec3(0, 1, 2)));
        ivec2 cell = hex_cell(triangle, corner);
        HexRead read = hex_read(
            hex_from_centre(triangle, corner), hex_centre_uv(cell, stretch.y), hex_random(cell), hex_tiling.x, hex_period, stretch.y
        );
        taps.texels[i] = textureGrad(image, read.uv, hex_unrotate(along_x, read.rotation) * stretch, hex_unrotate(along_y, read.rotation) * stretch);
        taps.rotations[i] = read.rotation;
        taps.cell_colors[i] = hex_debug_color(cell);
    }
    if (hex_cells == vec3(0.0)) {
        hex_cells = taps.cell_colors * taps.weights;
        hex_pixel_tiles = max(length(along_x), length(along_y));
    }
    return taps;
}

// The weights by which differences from the mean are summed.
vec3 hex_gains(HexTaps taps, vec3 biases) {
    vec3 weights = taps.weights * biases;
    return weights * hex_gain(vec2(weights.x + weights.y + weights.z, dot(weights, weights)), taps.keep_variance);
}

vec4 hex_blend(HexTaps taps, vec3 biases) {
    mat3x4 differences = mat3x4(taps.texels[0] - taps.mean, taps.texels[1] - taps.mean, taps.texels[2] - taps.mean);
    return clamp(taps.mean + differences * hex_gains(taps, biases), 0.0, 1.0);
}

vec4 hex_color(sampler2D image, vec2 uv, bool mipmapped) {
    HexTaps taps = hex_taps(image, uv, mipmapped);
    for (int i = 0; i < 3; i++) {
        hex_color_biases[i] = hex_color_bias(taps.texels[i].rgb, hex_tiling.z);
    }
    hex_color_uv = uv;
    hex_cells = taps.cell_colors * (taps.weights * hex_color_biases);
    return hex_blend(taps, hex_color_biases);
}

vec4 hex_data(sampler2D image, vec2 uv, bool mipmapped) {
    return hex_blend(hex_taps(image, uv, mipmapped), uv == hex_color_uv ? hex_color_biases : vec3(1.0));
}

#ifdef USE_NORMALMAP_TANGENTSPACE
vec2 hex_slope(vec4 texel) {
    vec3 normal = 2.0 * texel.xyz - 1.0;
#ifdef USE_PACKED_NORMALMAP
    normal.z = sqrt(max(1.0 - dot(normal.xy, normal.xy), 0.0));
#endif
    return clamp(-normal.xy / max(normal.z, 1e-3), -4.0, 4.0);
}

// -1 where the map's red and green are a mirror image of u and v, so that its slopes must turn the other
// way: a DirectX map, a glTF one, or tangents made for another direction of v.
float hex_handedness(vec2 uv) {
    float handedness = normalScale.x * normalScale.y;
#if defined(USE_TANGENT) && !defined(FLAT_SHADED)
    handedness *= sign(determinant(mat2(dFdx(uv), dFdy(uv))));
    handedness *= sign(dot(cross(vTangent, vBitangent), cross(dFdx(vViewPosition), dFdy(vViewPosition))));
#endif
    return handedness < 0.0 ? -1.0 : 1.0;
}

// Slopes are blended, each turned with its cell. The map's mean slope would tilt each cell its own way.
vec4 hex_normal(sampler2D image, vec2 uv, bool mipmapped) {
    HexTaps taps = hex_taps(image, uv, mipmapped);
    vec2 mean = hex_slope(taps.mean), mirror = vec2(1.0, hex_handedness(uv));
    mat3x2 slopes;
    vec3 biases;
    for (int i = 0; i < 3; i++) {
        slopes[i] = hex_rotate(hex_slope(taps.texels[i]) - mean, taps.rotations[i] * mirror);
        biases[i] = hex_slope_bias(slopes[i], hex_tiling.z);
    }
    return vec4(0.5 + 0.5 * normalize(vec3(-(slopes * hex_gains(taps, biases)), 1.0)), 1.0);
}
#else
#define hex_normal(image, uv, mipmapped) texture(image, uv)
#endif
