// A page has no G-buffer. This takes the place of the renderer's file, and finds the pixel from a mesh.

#include "common/pixel.glsl"
#include "common/view.glsl"
#include "terrain/elevation.glsl"

// llvmpipe corrects a centroid varying for the perspective at the pixel's centre. Dividing by w undoes that error.
centroid in vec4 mesh_point;
#define mesh_point_eye (mesh_point.xyz / mesh_point.w)

// Derivatives of a centroid varying are noisy along the triangles' edges.
in vec3 mesh_centre_eye;
#define DIFFERENTIABLE_ELEVATION(point) page_elevation_m(mesh_centre_eye)

// What the geometry pass would have written for this kind of surface. It may discard.
vec2 mesh_detail();

Pixel read_pixel() {
    float distance_m = length(mesh_point_eye), size_m = pixel_m(dot(mesh_point_eye, view_axis));
    return Pixel(mesh_point_eye, mesh_point_eye / distance_m, distance_m, size_m, mesh_detail());
}
