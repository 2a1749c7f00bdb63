// The Sobel filter, at one post. It is linear, so reading its result bilinearly gives each
// pixel the Sobel slope of the heights around it.
// Horn 1981, "Hill Shading and the Reflectance Map".

#include <CurvatureBlock>
#include "terrain/tiles.glsl"

// The rise per cell along the columns of `z`, and how much it falls off across the middle post.
// Differences that touch a post with no data are left out, so a plane is exact at edges and holes.
vec2 sobel(mat3 z, mat3 has, vec2 spacing) {
    const vec3 ROW_WEIGHTS = vec3(1.0, 2.0, 1.0);
    vec3 before = ROW_WEIGHTS * has[0] * has[1], after = ROW_WEIGHTS * has[1] * has[2];
    vec2 rises = vec2(dot(before, z[1] - z[0]), dot(after, z[2] - z[1]));
    vec2 runs = vec2(dot(before, vec3(1.0)), dot(after, vec3(1.0))) * spacing;
    float curvature = min(runs.x, runs.y) > 0.0 ? rises.x / runs.x - rises.y / runs.y : 0.0;
    return vec2((rises.x + rises.y) / max(runs.x + runs.y, 1e-6), curvature);
}

// The world rise east and north, the ambient occlusion, and the convexity.
vec4 post_slopes(Tile tile, ivec2 post) {
    mat3 z, has;
    for (int column = 0; column < 3; column++) {
        for (int row = 0; row < 3; row++) {
            vec2 texel = read_post(tile, post + ivec2(column, row) - 1);
            z[column][row] = texel.x;
            // On coarse levels a hole's stand-in heights shade the ground that lies between its posts.
            has[column][row] = tile.level == 0 ? texel.y : 1.0;
        }
    }
    // The last cell of a coarse level may be short.
    ivec2 step = ivec2(1 << tile.level), place = min(post * step, last_post);
    vec2 before = vec2(place - max((post - 1) * step, 0)), after = vec2(min((post + 1) * step, last_post) - place);
    vec2 east = sobel(z, has, vec2(before.x, after.x)) * (exaggeration / cell_m.x);
    vec2 south = sobel(transpose(z), transpose(has), vec2(before.y, after.y)) * (exaggeration / -cell_m.y);

    vec2 broad_uv = (vec2(place) / float(1 << curvature_level) + 0.5) / vec2(textureSize(curvature_map, 0));
    vec2 broad = textureLod(curvature_map, broad_uv, 0.0).rg;
    float concavity = broad.x + 0.25 * max(-(east.y + south.y), 0.0);
    return vec4(clamp(vec2(east.x, -south.x), -6e4, 6e4), 1.0 / (1.0 + 0.9 * concavity), broad.y);
}
