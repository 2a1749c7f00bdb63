"""The terrain as a glTF, OBJ, PLY or STL file."""
