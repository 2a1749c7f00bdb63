// Hex-tiling for Godot 4, written by `hexterra shader`. MIT licence.
//
//   shader_type spatial;
//   #include "hex_tiling.gdshaderinc"
//   uniform sampler2D color_map : source_color, filter_linear_mipmap_anisotropic;
//   uniform sampler2D normal_map : hint_normal, filter_linear_mipmap_anisotropic;
//
//   void fragment() {
//       HexSettings settings = hex_defaults();
//       ALBEDO = hex_color(color_map, UV * 8.0, settings).rgb;
//       NORMAL_MAP = 0.5 + 0.5 * hex_normal(normal_map, UV * 8.0, settings);
//   }
//
// Include it above your own uniforms, and give all of the maps the same filter and repeat hints.

#define HEX_V_UP -1.0
#define HEX_GREEN_UP 1.0

float hex_aspect(sampler2D image) {
    vec2 size = vec2(textureSize(image, 0));
    return size.x / size.y;
}

vec2 hex_unpack_normal(vec4 texel) {
    return 2.0 * texel.xy - 1.0;
}

$code
