// Puts each pixel's kind in the depth buffer. The depth test then keeps each kind's shader to its own
// pixels, which is the only way that llvmpipe 22 skips work.

uniform sampler2D surfaces;

void main() {
    gl_FragDepth = round(texelFetch(surfaces, ivec2(gl_FragCoord.xy), 0).r * 255.0) / 32.0;
}
