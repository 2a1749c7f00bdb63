// Shades the cut sides of the block.

#include "shading.glsl"

uniform float block_floor_z;
uniform float block_height_m;

void main() {
    Pixel pixel = read_pixel();
    float side = round(255.0 * pixel.detail.x);
    vec3 normal = vec3(float(side == 2.0) - float(side == 0.0), float(side == 1.0) - float(side == 3.0), 0.0);
    float height = (eye_z + pixel.point_eye.z - block_floor_z) / block_height_m;
    vec3 albedo = vec3(0.075, 0.064, 0.052) * (0.6 + 1.1 * sqrt(max(height, 0.0)));
    pixel.distance_m *= 0.3;  // Haze would wash the cut out.
    pixel.detail = vec2(0.0);
    show(pixel, Surface(albedo, normal, normal, 0.0, 1.0, 1.0, vec3(0.3), vec3(0.3), 252.0));
}
