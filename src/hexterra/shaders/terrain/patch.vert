// A patch is one vertex. Both level-of-detail rules describe theirs with these attributes.

in ivec4 patch_place;  // Level, first column, first row, and the side that a wall hangs from (or -1).
in ivec2 patch_tile;   // See Tile.offset. On displaced ground, the slots of its height page and its parent's.
in float patch_morph;
in float patch_corner;  // The morph of the corner that it shares with its parent.
in vec4 patch_edges;   // West, north, east and south.

out Patch {
    ivec4 place;
    ivec2 tile;
    vec2 morphs;
    vec4 edges;
} vertex;

void main() {
    vertex.place = patch_place;
    vertex.tile = patch_tile;
    vertex.morphs = vec2(patch_morph, patch_corner);
    vertex.edges = patch_edges;
}
