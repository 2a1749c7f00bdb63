// `texelFetch` for a texture that is not filtered. On llvmpipe this takes a third of the instructions, since
// `texelFetch` looks up a mip level for each pixel. `texel_uv` is 1 over the texture's size.

vec4 read_texel(sampler2D image, ivec2 texel, vec2 texel_uv) {
    return textureLod(image, (vec2(texel) + 0.5) * texel_uv, 0.0);
}

uvec4 read_texel(usampler2D image, ivec2 texel, vec2 texel_uv) {
    return textureLod(image, (vec2(texel) + 0.5) * texel_uv, 0.0);
}
