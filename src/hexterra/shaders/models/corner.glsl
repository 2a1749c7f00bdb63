// A corner of a model's triangle, and the instance that it belongs to. See rendering/models/meshes.py.

in vec3 position;
in vec3 normal;
in vec3 across_start;  // The neighbour's normals at the two ends of the opposite edge.
in vec3 across_end;
in vec2 uv;
in vec4 color;
in vec2 bend;          // Of the opposite edge, and of the whole patch.

in mat4 instance;
