"""The climate at a place on Earth: its zone of vegetation, and the heights of its tree and snow lines."""
