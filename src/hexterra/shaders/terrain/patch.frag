// Writes the ground into the G-buffer. Shading waits until the nearest surface is known.

#include <OpenHolesBlock>
#include <PatchBlock>
#include "common/write_gbuffer.glsl"
#include "displacement/gbuffer.glsl"
#include "terrain/sampling.glsl"

in Vertex {
    float depth_m;
    flat int level;
#if DISPLACED
    vec3 displacement;
#endif
} vertex;

#if WIREFRAME
in vec3 barycentric;
#endif

void main() {
    float depth_m = vertex.depth_m, wire = 0.0;
#if WIREFRAME
    wire = wire_coverage(barycentric);
#endif
#if NEAR_HOLES
    // Holes are cut for each pixel, so they keep their outlines whatever the size of the triangles.
    vec2 post = post_under(pixel_point_eye(gl_FragCoord.xy, depth_m));
    bool is_closed = CLOSED_VOIDS == 1 && textureLod(open_holes, post * open_holes_per_post, 0.0).r == 0.0;
    if (!is_closed && is_hole(post, pixel_m(depth_m))) discard;
#endif
#if MAP && !WALLS && !DISPLACED
    // From straight above, each pixel's place is known, so its depth need not come from the triangles.
    vec3 origin_eye = pixel_point_eye(gl_FragCoord.xy, 0.0);
    depth_m = eye_z + origin_eye.z - read_elevation(post_under(origin_eye), pixel_m(0.0), true).x * exaggeration;
#endif
    int kind = WALLS == 1 ? KIND_WALL : SOME_NEAR == 1 && depth_m < near_ground_m ? KIND_NEAR_GROUND : KIND_FAR_GROUND;
#if DISPLACED
    vec3 detail = pack_displacement(vertex.displacement);
#else
    vec3 detail = pack_displacement(NO_DISPLACEMENT);
#endif
    write_gbuffer(depth_m, kind, WIREFRAME == 1 ? vec3(float(vertex.level + 128) / 255.0, wire, detail.z) : detail);
}
