// From a model's own space to the eye's, and what the stages hand to surface.frag.

#include <ModelPassBlock>
#include "common/view.glsl"

#define MODEL_VERTEX float depth_m; vec4 normal; vec2 uv; vec4 color; flat vec3 kind_number_level;

// An instance is a mat4:
//
// | Column | xyz                                     | w                         |
// |--------|-----------------------------------------|---------------------------|
// | 0      | The mesh's x axis, turned and scaled    | The longest axis's length |
// | 1      | Its y axis                              | The kind of surface       |
// | 2      | Its z axis                              | The model's number        |
// | 3      | Its centre, from the eye                |                           |

float largest_scale(mat4 instance) {
    return instance[0].w;
}

// The sum has a fixed order, so that a point has the same bits in every triangle.
vec3 to_eye(vec3 point_model, mat4 instance) {
    precise vec3 point_eye = point_model.x * instance[0].xyz + point_model.y * instance[1].xyz
                           + point_model.z * instance[2].xyz + instance[3].xyz;
    return point_eye;
}
