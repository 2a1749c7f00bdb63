// The cubic position and the quadratic normal of a PN-triangle. With fractional spacing, new vertices
// grow out of old ones, so nothing pops.

layout(triangles, fractional_odd_spacing, ccw) in;

#include "models/emit.glsl"

in Control {
    vec3 position, normal, near_start, near_end, edge_normal;
    vec2 uv;
    vec4 color;
} controls[];

patch in vec2 level_and_bend;
patch in mat4 patch_instance;

vec3 edge_term(vec3 near_start, vec3 near_end, float start, float end) {
    precise vec3 term = (3.0 * (start * end)) * (start * near_start + end * near_end);
    return term;
}

vec3 casteljau(int i, int j, int k, vec3 centre) {
    vec3 at = vec3(gl_TessCoord[i], gl_TessCoord[j], gl_TessCoord[k]);
    return at.x * at.x * controls[i].position + at.y * at.y * controls[k].near_end + at.z * at.z * controls[j].near_start
         + 2.0 * (at.x * at.y * controls[k].near_start + at.x * at.z * controls[j].near_end + at.y * at.z * centre);
}

void main() {
    vec3 at = gl_TessCoord;
    precise vec3 cubes = at * at * at;
    // On an edge two corner terms and one edge term are left, and their order does not change the sum.
    precise vec3 corners = cubes.x * controls[0].position + cubes.y * controls[1].position + cubes.z * controls[2].position;
    precise vec3 edges = edge_term(controls[0].near_start, controls[0].near_end, at.y, at.z)
                       + edge_term(controls[1].near_start, controls[1].near_end, at.z, at.x)
                       + edge_term(controls[2].near_start, controls[2].near_end, at.x, at.y);
    vec3 centre = vec3(0.0), normal = vec3(0.0);
    vec3 between = at.yzx * at.zxy;
    for (int k = 0; k < 3; k++) {
        centre += (controls[k].near_start + controls[k].near_end) / 4.0 - controls[k].position / 6.0;
        normal += at[k] * at[k] * controls[k].normal + between[k] * controls[k].edge_normal;
    }
    precise vec3 position = (corners + edges) + (6.0 * at.x * between.x) * centre;

    // The patch's own normal, from the last triangle of de Casteljau's algorithm.
    vec3 first = casteljau(0, 1, 2, centre), upright = cross(casteljau(1, 2, 0, centre) - first, casteljau(2, 0, 1, centre) - first);
    normal *= inversesqrt(max(dot(normal, normal), 1e-30));
    float sine = length(cross(normal, upright)) / max(length(upright), 1e-30);
    emit(
        position,
        vec4(normal, 0.6 * level_and_bend.y * sine),
        mat3x2(controls[0].uv, controls[1].uv, controls[2].uv) * at,
        mat3x4(controls[0].color, controls[1].color, controls[2].color) * at,
        patch_instance,
        level_and_bend.x
    );
}
