// A pixel of an impostor. Of the four nearest baked views it reads one, chosen in patches that stay on the card.

#include "scatter/views.glsl"
#include "scatter/write_object.glsl"

in vec3 card;
flat in vec4 rolls;   // The cosine and sine of the roll, for each of the two azimuths.
flat in vec4 tiles;   // The two azimuths' columns, the lower ring, and 1 / the card's half height.
flat in vec4 blends;  // The shares of the second azimuth, the upper ring and the mesh; and patches for each metre.
flat in vec4 right_and_depth, up_and_depth_span, tint_and_level;
flat in float upright;  // Bends the normal up, toward the canopy's.
flat in uint number;

void main() {
    vec2 patches = abs(2.0 * fract(mat2(0.83, -0.41, 0.47, 0.71) * card.xy * blends.w) - 1.0);
    bool is_second = patches.x < blends.x;
    vec2 roll = is_second ? rolls.zw : rolls.xy, tile = vec2(is_second ? tiles.y : tiles.x, tiles.z + float(patches.y < blends.y));
    vec2 in_tile = mat2(roll.x, roll.y, -roll.y, roll.x) * card.xy * vec2(1.0 / impostor_radius_m, tiles.w);

    // Level 0 lies on the left, and the smaller levels in a column to its right. Each tile has a clear border.
    int level = int(tint_and_level.w);
    float shrink = intBitsToFloat((127 - level) << 23);  // Exactly 2 to the power -level.
    vec2 size = impostor_tile_px * shrink, first = impostor_tile_px + 2.0;
    vec2 corner = level == 0 ? vec2(0.0) : vec2(first.x * impostor_columns, float(IMPOSTOR_RINGS) * (impostor_tile_px.y - 2.0 * size.y + float(2 * level - 2)));
    vec2 uv = (corner + tile * (size + 2.0) + clamp(1.0 + (0.5 + 0.5 * in_tile) * size, vec2(0.5), size + 1.5)) * impostor_texel;
    vec4 color = textureLod(impostor_colors, uv, 0.0);
    if (color.a < float(IMPOSTOR_CUTOFF) / 255.0 || CHANGING == 1 && takes_mesh(blends.z)) discard;

    vec4 shape = textureLod(impostor_shapes, uv, 0.0) / color.a;
    color.rgb /= color.a;
    vec2 across = (2.0 * shape.xy - 1.0) * mat2(roll.x, roll.y, -roll.y, roll.x);
    vec3 right = right_and_depth.xyz, up = up_and_depth_span.xyz;
    vec3 normal = right * across.x + up * across.y + cross(right, up) * sqrt(max(1.0 - dot(across, across), 0.0));
    normal.z += upright;
    float depth_m = right_and_depth.w - (shape.w - 0.5) * up_and_depth_span.w;
    write_object(depth_m, ObjectPixel(color.rgb * color.rgb * tint_and_level.rgb, normal, shape.z, card.z, FOLIAGE == 1), number);
}
