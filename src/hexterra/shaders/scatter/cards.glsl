// Seen edge-on, a card of leaves would be a streak. So it shrinks away as it turns.

#include <ModelPartBlock>

in vec3 position, card_normal, to_card_middle;

// The vertex's place, for a ray in the object's own space.
vec3 position_seen_along(vec3 direction) {
    return CUT_OUT == 1 ? position + to_card_middle * (1.0 - smoothstep(0.16, 0.42, abs(dot(card_normal, direction)))) : position;
}
