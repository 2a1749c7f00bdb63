// Where a material is evaluated, and over how much of the surface.

// A world position is `anchor` + `offset`. The anchor is in whole metres and near the point, so textures
// are as steady far from the origin as at it.
struct Position {
    ivec3 anchor;
    vec3 offset;
};

struct Footprint {
    float width_m;  // Of a round filter.
    float relief_width_m;  // The relief decides hard borders, which would alias on a slope seen edge-on.
    float stretch;  // How many times wider a round filter must be to cover most of the footprint's length.
    vec3 minor_axis, major_axis;  // For anisotropic filtering.
    vec3 sight;  // The way that the eye looks.
};

const vec3 FROM_ABOVE = vec3(0.0, 0.0, -1.0);  // The sight for pages and maps, which serve any eye.

Footprint round_footprint(float width_m) {
    return Footprint(width_m, width_m, 1.0, vec3(width_m, 0.0, 0.0), vec3(0.0, width_m, 0.0), FROM_ABOVE);
}

// The round filter of the relief's own width. A GPU reads it by the axes.
Footprint relief_footprint(Footprint footprint) {
    float width_m = footprint.relief_width_m;
    footprint.width_m = width_m;
    footprint.minor_axis = width_m * normalize(footprint.minor_axis);
    footprint.major_axis = width_m * normalize(footprint.major_axis);
    return footprint;
}

// A pixel seen at a grazing angle covers a long strip. A width between the strip's two keeps the surface
// sharp without sparkle, for the price of one read.
Footprint pixel_footprint(float size_m, vec3 direction, vec3 normal) {
    float facing = abs(dot(direction, normal));
    float width_m = size_m * inversesqrt(max(facing, 0.06)), length_m = size_m / max(facing, 0.04);
    vec3 across = size_m * normalize(cross(direction, normal) + vec3(1e-6, 0.0, 0.0));
    float stretch = max(0.8 * length_m / width_m, 1.0);
    return Footprint(width_m, 0.85 * stretch * width_m, stretch, across, cross(normal, across) * (length_m / size_m), direction);
}
