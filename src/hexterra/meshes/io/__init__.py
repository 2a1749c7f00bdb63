"""Model files: OBJ, glTF, PLY and STL."""
