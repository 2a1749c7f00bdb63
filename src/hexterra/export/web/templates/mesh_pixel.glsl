// A page has no geometry pass. This lets the renderer's shaders take their pixel from a mesh instead.

#include "shading.glsl"

centroid in vec3 mesh_point_eye;

Pixel mesh_pixel(vec2 detail) {
    float distance_m = length(mesh_point_eye);
    return Pixel(mesh_point_eye, mesh_point_eye / distance_m, distance_m, pixel_m(dot(mesh_point_eye, view_axis)), detail);
}
