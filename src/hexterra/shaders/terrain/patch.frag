// Writes the ground into the G-buffer. Shading waits until the nearest surface is known.

#include <PatchBlock>
#include "common/write_gbuffer.glsl"
#include "terrain/sampling.glsl"

in Vertex {
    vec3 point_eye;
    flat int level;
    flat int wall;
} vertex;

#if WIREFRAME
in vec3 barycentric;
#endif

void main() {
    float depth_m = dot(vertex.point_eye, view_axis), wire = 0.0;
#if WIREFRAME
    wire = wire_coverage(barycentric);
#endif
#if HOLES
    // Holes are cut for each pixel, so they keep their outlines whatever the size of the triangles.
    if (is_hole(post_under(vertex.point_eye), pixel_m(depth_m))) discard;
#endif
#if MAP
    // From straight above, each pixel's place is known, so its depth need not come from the triangles.
    float elevation_m = read_elevation(post_under(pixel_point_eye(gl_FragCoord.xy, 0.0)), pixel_m(0.0), true).x;
    depth_m = vertex.wall >= 0 ? depth_m : eye_z - elevation_m * exaggeration;
#endif
    int kind = vertex.wall >= 0 ? KIND_WALL : depth_m < near_ground_m ? KIND_NEAR_GROUND : KIND_FAR_GROUND;
    write_gbuffer(depth_m, kind, vec2(float(vertex.level + 128) / 255.0, wire));
}
