// A corner of the card that stands in for a scattered object. It faces the eye, and shows the nearest of the
// object's baked views. Between two views, the card changes from one to the other a patch at a time.

#include "common/records.glsl"
#include "scatter/instance.glsl"
#include "scatter/views.glsl"

out vec3 card;  // From its middle, in the object's units; and the height above the ground.
flat out vec4 rolls, tiles, uv_scale_and_reach, blends, right_and_depth, up_and_depth_span, tint_and_upright;  // See impostor.frag.
flat out uint number;

const float FIRST_ROLL = 1.05;  // Radians of elevation.

// The two views on either side of a place among them, and the second one's share of the card.
// Patches would tear straight edges. A solid mesh has more views instead, and changes almost at once.
vec3 nearest_two(float place) {
    return vec3(floor(place), floor(place) + 1.0, clamp(0.5 + impostor_change_rate * (fract(place) - 0.5), 0.0, 1.0));
}

// Level 0 lies on the left, and the smaller levels in a column to its right. Each view has a clear border.
void find_in_atlas(vec4 columns_and_rings, float size_px, vec2 half_size) {
    int level = int(clamp(log2(impostor_tile_px.x / size_px) - 0.5, 0.0, impostor_last_level));
    vec2 size = impostor_tile_px * intBitsToFloat((127 - level) << 23);  // Exactly halved for each level.
    vec2 corner = level == 0 ? vec2(0.0) : vec2((impostor_tile_px.x + 2.0) * impostor_columns, float(IMPOSTOR_RINGS) * (impostor_tile_px.y - 2.0 * size.y + float(2 * level - 2)));
    tiles = (corner.xxyy + (columns_and_rings + 0.5) * (size.xxyy + 2.0)) * impostor_texel.xxyy;
    uv_scale_and_reach = 0.5 * vec4(size / half_size, size + 1.0) * impostor_texel.xyxy;
}

void main() {
    const int CORNERS = POINTED == 1 ? 3 : 4;
    int record = gl_VertexID / CORNERS, corner = gl_VertexID - CORNERS * record;
    Instance instance = unpack_instance(uintBitsToFloat(read_record(record, 0)), uintBitsToFloat(read_record(record, 1)), read_record(record, 2));
    vec3 middle_eye = instance.foot_eye + instance.axes[2] * (instance.scale * impostor_middle_m);
    vec3 toward = -(ORTHOGRAPHIC == 1 ? view_axis : normalize(middle_eye)) * instance.axes;
    float azimuth = atan(toward.y, toward.x + 1e-9), elevation = asin(clamp(toward.z, 0.0, 1.0));
    mat3 axes = instance.axes * view_axes(azimuth, elevation);

    vec3 columns = nearest_two(azimuth * impostor_azimuths / TURN), rings = nearest_two(min(elevation / RING_STEP, float(IMPOSTOR_RINGS) - 1.001));
    // From straight above, a step in azimuth turns the picture. From lower down, that would tilt the trunk.
    vec2 roll = (azimuth - columns.xy * TURN / impostor_azimuths) * smoothstep(FIRST_ROLL, 1.5, elevation);
    rolls = vec4(cos(roll), sin(roll)).xzyw;
    float depth_m = point_depth_m(middle_eye), size_px = instance.scale * impostor_radius_m / pixel_m(max(depth_m, 1e-3));
    blends = vec4(columns.z, rings.z, instance.mesh_share, min(0.12 * size_px, 2.5) / impostor_radius_m);
    right_and_depth = vec4(axes[0], depth_m + float(SHADOW_PASS) * instance.scale * impostor_shadow_bias_m);
    up_and_depth_span = vec4(axes[1], 2.0 * instance.scale * view_half_depth());
    // Toward the end of its range a plant is lit more and more as the canopy is, which takes over from it.
    float canopy = smoothstep(0.45, 0.9, (ORTHOGRAPHIC == 1 ? 1.0 : length(middle_eye)) * canopy_share_per_m);
    // The fewer samples it covers, the more its own light and shade would sparkle.
    canopy *= clamp(2.6 - 0.35 * size_px, 0.4, 1.0);
    tint_and_upright = vec4(instance.tint * mix(1.0, canopy_shade, canopy), canopy / (1.1 - canopy));
    vec2 atlas_columns = mod(columns.xy + 0.5, impostor_azimuths) - 0.5 + instance.variant * impostor_azimuths;
    find_in_atlas(vec4(atlas_columns, rings.xy), size_px, view_half_size(elevation));
    number = instance.number;

    // The card is cut to the outline of the views that it shows, unless they are turned.
    int shown = 2 * int(rings.x) + int(rings.z > 0.0) + int(rings.z == 1.0);
    vec4 outline = elevation > FIRST_ROLL ? vec4(-1.0, 1.0, 1.0, 1.0) : impostor_outlines[int(instance.variant) * (2 * IMPOSTOR_RINGS - 1) + shown];
    // A pointed card is one triangle, whose sides go on until they meet.
    float side = float(2 * (corner & 1) - 1);
    vec2 top = POINTED == 1 ? vec2(0.0, mix(outline.x, outline.y, outline.z / (outline.z - outline.w))) : vec2(side * outline.w, outline.y);
    card.xy = (corner < 2 ? vec2(side * outline.z, outline.x) : top) * view_half_size(elevation);
    card.z = instance.scale * (impostor_middle_m + card.y * cos(elevation));
    // The card is tested as if it stood at the object's near side, or the ground would cut it.
    float nearer_m = 0.6 * instance.scale * impostor_radius_m;
    gl_Position = project_for_early_test(middle_eye + instance.scale * (mat2x3(axes) * card.xy), depth_m - nearer_m);
}
