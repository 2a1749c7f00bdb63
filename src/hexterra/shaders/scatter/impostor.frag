// A pixel of an impostor. Of the four nearest baked views it reads one, chosen in patches that stay on the card.

#include "scatter/views.glsl"
#include "scatter/write_object.glsl"

in vec3 card;
flat in vec4 rolls;   // The cosine and sine of the roll, for each of the two azimuths.
flat in vec4 tiles;   // The views' middles in the atlas: u for the two azimuths, and v for the two rings.
flat in vec4 uv_scale_and_reach;  // From the card to the atlas; and from a view's middle to its clear border.
flat in vec4 blends;  // The shares of the second azimuth, the upper ring and the mesh; and patches for each metre.
flat in vec4 right_and_depth, up_and_depth_span;
flat in vec4 tint_and_upright;  // The last bends the normal up, toward the canopy's.
flat in uint number;

void main() {
    vec2 patches = abs(2.0 * fract(mat2(0.83, -0.41, 0.47, 0.71) * card.xy * blends.w) - 1.0);
    bool is_second = patches.x < blends.x;
    vec2 roll = is_second ? rolls.zw : rolls.xy, middle = vec2(is_second ? tiles.y : tiles.x, patches.y < blends.y ? tiles.w : tiles.z);
    vec2 uv = middle + clamp(mat2(roll.x, roll.y, -roll.y, roll.x) * card.xy * uv_scale_and_reach.xy, -uv_scale_and_reach.zw, uv_scale_and_reach.zw);
    vec4 color = textureLod(impostor_colors, uv, 0.0);
    if (color.a < float(IMPOSTOR_CUTOFF) / 255.0 || CHANGING == 1 && takes_mesh(blends.z)) discard;

    vec4 shape = textureLod(impostor_shapes, uv, 0.0) / color.a;
    color.rgb /= color.a;
    vec2 across = (2.0 * shape.xy - 1.0) * mat2(roll.x, roll.y, -roll.y, roll.x);
    vec3 right = right_and_depth.xyz, up = up_and_depth_span.xyz;
    vec3 normal = right * across.x + up * across.y + cross(right, up) * sqrt(max(1.0 - dot(across, across), 0.0));
    normal.z += tint_and_upright.w;
    float depth_m = right_and_depth.w - (shape.w - 0.5) * up_and_depth_span.w;
    write_object(depth_m, ObjectPixel(color.rgb * color.rgb * tint_and_upright.rgb, normal, shape.z, card.z, FOLIAGE == 1), number);
}
