// Hex-tiling in HLSL, for Unity, written by `hexterra shader`. MIT licence.
//
// In Shader Graph, make a Custom Function node with Type File, this Source, Precision Single, and one of:
//   Name HexColor:  inputs Map (Texture 2D), UV (Vector 2), Rotation (Float), Period (Vector 2); output Color (Vector 4)
//   Name HexNormal: the same inputs; output Normal (Vector 3), in tangent space
//
// In a shader of your own:
//   float4 color = hex_color(_ColorMap, sampler_ColorMap, uv, hex_defaults());
//   float3 normal = hex_normal(_NormalMap, sampler_NormalMap, uv, hex_defaults());

#ifndef HEX_TILING_INCLUDED
#define HEX_TILING_INCLUDED

#define HEX_V_UP 1.0      // -1.0 if v runs down the image, as it does in Direct3D outside Unity.
#define HEX_GREEN_UP 1.0  // -1.0 for DirectX normal maps.

float hex_aspect(Texture2D image, SamplerState image_sampler) {
    uint width, height;
    image.GetDimensions(width, height);
    return float(width) / float(height);
}

float2 hex_unpack_normal(float4 texel) {
#ifdef UNITY_VERSION
    return UnpackNormal(texel).xy;  // Unity's channels depend on the platform.
#else
    return 2.0 * texel.xy - 1.0;
#endif
}

$code

#ifdef UNITY_TEXTURE_INCLUDED
HexSettings hex_node_settings(float rotation, float2 period) {
    HexSettings settings = hex_defaults();
    settings.rotation = rotation;
    settings.period = period;
    return settings;
}

void HexColor_float(UnityTexture2D Map, float2 UV, float Rotation, float2 Period, out float4 Color) {
    Color = hex_color(Map.tex, Map.samplerstate, UV, hex_node_settings(Rotation, Period));
}

void HexNormal_float(UnityTexture2D Map, float2 UV, float Rotation, float2 Period, out float3 Normal) {
    Normal = hex_normal(Map.tex, Map.samplerstate, UV, hex_node_settings(Rotation, Period));
}
#endif

#endif
