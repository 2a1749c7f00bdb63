// The control points and factors of a curved PN-triangle: Vlachos, Peters, Boyd and Mitchell 2001,
// "Curved PN Triangles". Its twin is meshes/pn_triangles.py.
//
// Invocation k takes corner k and the edge opposite. Whatever belongs to an edge has the same bits from
// either side and either end of it, so neighbours meet exactly.

layout(vertices = 3) out;

#include "models/vertex.glsl"

in Corner {
    vec3 position, normal, across_start, across_end;
    vec4 uv_and_bend, color;
    mat4 instance;
} corners[];

out Control {
    vec3 position, normal, near_start, near_end, edge_normal;
    vec2 uv;
    vec4 color;
} controls[];

patch out vec2 level_and_bend;
patch out mat4 patch_instance;

float ordered_dot(vec3 a, vec3 b) {
    precise float sum = a.x * b.x + a.y * b.y + a.z * b.z;
    return sum;
}

// PN-AEN (McDonald and Kilgard 2010): a third of the edge, laid into the mean of both sides' tangent planes,
// or along the line where they meet.
vec3 edge_control(vec3 from, vec3 to, vec3 own, vec3 across) {
    precise vec3 edge = to - from;
    precise vec3 tangent = edge - 0.5 * (ordered_dot(edge, own) * own + ordered_dot(edge, across) * across);
    precise vec3 line = own.yzx * across.zxy - own.zxy * across.yzx;
    precise float along = ordered_dot(edge, line), sine2 = ordered_dot(line, line);
    precise float least = 0.5 * sine2 * ordered_dot(edge, edge);
    precise vec3 along_line = line * (along / max(sine2, 0.03));
    tangent = sine2 > 0.03 && along * along > least ? along_line : tangent;
    precise vec3 control = from + (CURVED == 0 || across == vec3(0.0) ? edge : tangent) / 3.0;
    return control;
}

// Segments for something that bends by `bend` within `radius` of `middle`, all in the model's space.
float segments(float bend, vec3 middle, float radius) {
    float scale = largest_scale(corners[0].instance);
    vec3 middle_eye = to_eye(middle, corners[0].instance);
    precise float gap_m = max(sqrt(ordered_dot(middle_eye, middle_eye)) - radius * scale, 1e-3 * scale);
    precise float errors = bend * scale * errors_per_m / (ORTHOGRAPHIC == 1 ? 1.0 : gap_m);
    return clamp(sqrt(errors), 1.0, float(MOST_SEGMENTS));
}

bool is_seen(vec3 middle, float radius) {
    vec4 point_eye = vec4(bent(to_eye(middle, corners[0].instance)), 1.0);
    vec2 inside = min(point_eye * mat2x4(view_sides[0], view_sides[1]), point_eye * mat2x4(view_sides[2], view_sides[3]));
    return min(inside.x, inside.y) > -radius * largest_scale(corners[0].instance);
}

void main() {
    int k = gl_InvocationID;
    vec3 own = corners[gl_InvocationID].position;
    vec3 start = corners[(k + 1) % 3].position, end = corners[(k + 2) % 3].position;
    vec3 start_normal = corners[(k + 1) % 3].normal, end_normal = corners[(k + 2) % 3].normal;
    vec4 uv_and_bend = corners[gl_InvocationID].uv_and_bend;
    precise vec3 edge = end - start, edge_middle = 0.5 * (start + end);
    precise float length2 = ordered_dot(edge, edge);
    vec3 total = start_normal + end_normal, mirrored = total - 2.0 * dot(total, edge) / max(length2, 1e-30) * edge;

    controls[gl_InvocationID].position = own;
    controls[gl_InvocationID].normal = corners[gl_InvocationID].normal;
    controls[gl_InvocationID].near_start = edge_control(start, end, start_normal, corners[gl_InvocationID].across_start);
    controls[gl_InvocationID].near_end = edge_control(end, start, end_normal, corners[gl_InvocationID].across_end);
    controls[gl_InvocationID].edge_normal = mirrored * inversesqrt(max(dot(mirrored, mirrored), 1e-30));
    controls[gl_InvocationID].uv = uv_and_bend.xy;
    controls[gl_InvocationID].color = corners[gl_InvocationID].color;

    vec3 middle = (own + start + end) / 3.0;
    float radius = max(distance(own, middle), max(distance(start, middle), distance(end, middle)));
    float outer = segments(uv_and_bend.z, edge_middle, 0.5 * sqrt(length2));
    // The patch lies within its bend of the flat triangle. A factor of 0 drops it.
    outer = is_seen(middle, radius + uv_and_bend.w) ? outer : 0.0;
    // llvmpipe 22 loses a factor that is stored by a variable index.
    if (k == 2) {
        gl_TessLevelOuter[2] = outer;
    } else if (k == 1) {
        gl_TessLevelOuter[1] = outer;
    } else {
        gl_TessLevelOuter[0] = outer;
        float inner = segments(uv_and_bend.w, middle, radius);
        gl_TessLevelInner[0] = inner;
        level_and_bend = vec2(log2(inner), uv_and_bend.w);
        patch_instance = corners[0].instance;
    }
}
