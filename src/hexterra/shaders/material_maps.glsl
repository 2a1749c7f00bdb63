// Reads a material from the atlases, hex-tiled and triplanar. rendering/map_atlas.py lays them out.

#include "hex_tiling.glsl"
#include "triplanar.glsl"

struct Maps {
    vec4 slot;         // The atlas texel of its corner, and its width and height.
    vec4 scale;        // Tiles for each metre, width over height, last mip level, slope for each unit stored.
    vec4 tiling;       // Rotation, exponent (0 tiles plainly), contrast, and 1 to keep the variance.
    vec4 extra;        // The period across and up; the mean roughness and occlusion.
    vec4 mean_color;   // Linear colour and height.
    vec4 eye_part;     // The eye's x and y along s, then its y and z along t: what is left, in tiles,
    ivec4 eye_whole;   // after this many of the lattice's repeats.
};

struct Texel {
    vec4 color;     // Linear colour and height.
    vec3 gradient;  // World space.
    vec2 finish;    // Roughness and occlusion.
    vec3 cells;     // The hex weights, as a colour.
};

// One mip level. Levels lie side by side in the atlas with a wrapped border, which llvmpipe reads in
// two thirds of the time of a mipmapped texture, and at each pixel's own level rather than its quad's.
vec3 level_place(vec4 slot, int level) {
    float shrink = intBitsToFloat((127 - level) << 23);
    vec2 corner = level == 0 ? vec2(0.0) : vec2(slot.z + 2.0, slot.w * (1.0 - 2.0 * shrink) + float(2 * level - 2));
    return vec3(slot.xy + corner + 1.0, shrink);
}

// The two levels around a footprint, as a scale and an offset from uv to the atlas.
struct Levels {
    vec4 fine, coarse;
    float blend;
};

Levels choose_levels(Maps maps, float footprint_m, vec2 atlas_texel) {
    float lod = clamp(log2(footprint_m * maps.scale.x * maps.slot.z), 0.0, maps.scale.z);
    vec3 fine = level_place(maps.slot, int(lod)), coarse = level_place(maps.slot, int(min(lod + 1.0, maps.scale.z)));
    return Levels(
        vec4(maps.slot.zw * fine.z, fine.xy) * atlas_texel.xyxy,
        vec4(maps.slot.zw * coarse.z, coarse.xy) * atlas_texel.xyxy,
        fract(lod)
    );
}

vec4 read_atlas(sampler2D atlas, Levels levels, vec2 uv) {
    return mix(
        textureLod(atlas, uv * levels.fine.xy + levels.fine.zw, 0.0),
        textureLod(atlas, uv * levels.coarse.xy + levels.coarse.zw, 0.0),
        levels.blend
    );
}

// One projection, as differences from the material's means. `with_color` must be a constant.
Texel read_plane(
    sampler2D colors, sampler2D details, bool with_color, Maps maps, Levels levels, mat2x3 axes, vec3 point_eye
) {
    vec2 position = point_eye * axes * maps.scale.x;
    position += vec2(dot(maps.eye_part.xy, axes[0].xy), dot(maps.eye_part.zw, axes[1].yz));
    ivec4 whole = maps.eye_whole * ivec4(axes[0].xy, axes[1].yz);
    HexTriangle triangle = hex_triangle(position, whole.xz + whole.yw);

    bool plain = maps.tiling.y == 0.0, keep_variance = maps.tiling.w > 0.0;
    vec3 weights = hex_weights(triangle.shares, maps.tiling.y, keep_variance ? 0.02 : 0.0);
    weights = plain ? vec3(1.0, 0.0, 0.0) : weights;

    Texel sum = Texel(vec4(0.0), vec3(0.0), vec2(0.0), vec3(0.0));
    vec2 slope_sum = vec2(0.0);
    vec4 totals = vec4(0.0);
    do {
        float weight;
        vec3 corner = take_next(weights, weight);
        ivec2 cell = hex_cell(triangle, corner);
        HexRead read = hex_read(
            hex_from_centre(triangle, corner),
            hex_centre_uv(cell, maps.scale.y),
            plain ? vec3(0.0) : hex_random(cell),
            maps.tiling.x,
            maps.extra.xy,
            maps.scale.y
        );
        vec2 uv = fract(read.uv);
        vec4 color = with_color ? read_atlas(colors, levels, uv) : maps.mean_color;
        vec4 detail = read_atlas(details, levels, uv);
        vec2 slope = hex_turned((detail.xy - 128.0 / 255.0) * maps.scale.w, read.turn);

        vec2 leaned = vec2(weight);
        if (with_color) {
            leaned *= vec2(hex_color_lean(color.rgb, maps.tiling.z), hex_slope_lean(slope, maps.tiling.z));
        }
        sum.color += leaned.x * (color - maps.mean_color);
        sum.finish += leaned.x * (detail.zw - maps.extra.zw);
        sum.cells += leaned.x * hex_debug_color(cell);
        slope_sum += leaned.y * slope;
        totals += leaned.xxyy * vec4(1.0, leaned.x, 1.0, leaned.y);
    } while (any_left(weights));

    float gain = hex_gain(totals.xy, keep_variance);
    vec3 gradient = axes * slope_sum * hex_gain(totals.zw, keep_variance);
    return Texel(sum.color * gain, gradient, sum.finish * gain, plain ? vec3(1.0 / 3.0) : sum.cells / totals.x);
}

// A material on a surface, which fades to its means as its tile shrinks to a few pixels.
Texel read_material(sampler2D colors, sampler2D details, vec2 atlas_texel, Maps maps, vec3 point_eye, vec3 normal, float footprint_m) {
    Levels levels = choose_levels(maps, footprint_m, atlas_texel);
    vec3 weights = triplanar_weights(normal);
    Texel sum = Texel(vec4(0.0), vec3(0.0), vec2(0.0), vec3(0.0));
    vec2 totals = vec2(0.0);
    do {
        float weight;
        Texel plane = read_plane(colors, details, true, maps, levels, plane_axes(take_next(weights, weight), normal), point_eye);
        sum = Texel(
            sum.color + weight * plane.color,
            sum.gradient + weight * plane.gradient,
            sum.finish + weight * plane.finish,
            sum.cells + weight * plane.cells
        );
        totals += vec2(weight, weight * weight);
    } while (any_left(weights));

    float shown = 1.0 - smoothstep(0.16, 0.4, footprint_m * maps.scale.x);
    float gain = shown * hex_gain(totals, maps.tiling.w > 0.0);
    return Texel(
        clamp(maps.mean_color + gain * sum.color, 0.0, 1.0),
        sum.gradient * (shown / totals.x),
        clamp(maps.extra.zw + gain * sum.finish, 0.0, 1.0),
        mix(sum.cells / totals.x, vec3(1.0 / 3.0), smoothstep(0.04, 0.14, footprint_m * maps.scale.x))
    );
}
