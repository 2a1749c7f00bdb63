// Hex-tiling for GLSL 330 and GLSL ES 300, written by `hexterra shader`. MIT licence.
// Put it in a fragment shader. On ES, declare `precision highp float; precision highp int;` first.
//
//   HexSettings settings = hex_defaults();
//   vec4 color = hex_color(color_map, uv, settings);
//   vec3 normal = hex_normal(normal_map, uv, settings);

#define HEX_V_UP 1.0      // -1.0 if v runs down the image, as it does when the top row is uploaded first.
#define HEX_GREEN_UP 1.0  // -1.0 for DirectX normal maps.

float hex_aspect(sampler2D image) {
    vec2 size = vec2(textureSize(image, 0));
    return size.x / size.y;
}

vec2 hex_unpack_normal(vec4 texel) {
    return 2.0 * texel.xy - 1.0;
}

$code
