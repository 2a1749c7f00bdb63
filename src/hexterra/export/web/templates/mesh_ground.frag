#include "mesh_pixel.glsl"
#include "slope_map.glsl"

#define read_pixel() mesh_pixel(vec2(0.0))
#include "shade_ground.frag"
