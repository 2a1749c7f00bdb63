// Writes the ground's depth. Shading waits until the nearest surface is known.

#include "geometry_output.glsl"
#include "terrain_elevation.glsl"
#include "view.glsl"

in Vertex {
    vec3 point_eye;
    flat int level;
    flat int wall;
} vertex;

#if WIREFRAME
in vec3 barycentric;
#endif

uniform float near_ground_m;  // The depth beyond which no material's texture can be made out.

void main() {
    float depth_m = dot(vertex.point_eye, view_axis);
    float wire = 0.0;
#if WIREFRAME
    vec3 edge_px = barycentric / max(fwidth(barycentric), 1e-9);
    wire = clamp(1.0 - min(min(edge_px.x, edge_px.y), edge_px.z), 0.0, 1.0);
#endif
#if HOLES
    // Cut for each pixel, so that a hole keeps its outline whatever the size of the triangles.
    vec2 post = min(post_under(vertex.point_eye), vec2(last_post) - 0.01);
    vec3 page = find_page(post, int(level_for(pixel_m(depth_m))));
    vec2 between_posts = floor(post * page.z) + page.xy + 1.0;
    if (textureGather(tile_heights, between_posts * atlas_texel, 1) != vec4(0.0)) {
        discard;
    }
#endif
#if MAP
    // From straight above, each pixel's place is known, so its depth need not come from the triangles.
    float elevation_m = read_elevation(post_under(pixel_point_eye(gl_FragCoord.xy, 0.0)), pixel_m(0.0), true).x;
    depth_m = vertex.wall >= 0 ? depth_m : eye_z - elevation_m * exaggeration;
#endif
    int kind = vertex.wall >= 0 ? WALL : depth_m < near_ground_m ? NEAR_GROUND : FAR_GROUND;
    write_surface(depth_m, kind, vec2(float(vertex.wall >= 0 ? vertex.wall : vertex.level + 128) / 255.0, wire));
}
