#include "mesh_pixel.glsl"

#define read_pixel() mesh_pixel(vec2(0.0))
#include "shade_sky.frag"
