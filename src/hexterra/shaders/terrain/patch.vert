// A patch is one vertex. Both level-of-detail rules describe theirs with these attributes.

in ivec4 patch_place;  // Level, first column, first row, and the side that a wall hangs from (or -1).
in ivec2 patch_tile;   // See Tile.offset.
in float patch_morph;
in vec4 patch_edges;   // West, north, east and south.

out Patch {
    ivec4 place;
    ivec2 tile;
    float morph;
    vec4 edges;
} vertex;

void main() {
    vertex.place = patch_place;
    vertex.tile = patch_tile;
    vertex.morph = patch_morph;
    vertex.edges = patch_edges;
}
