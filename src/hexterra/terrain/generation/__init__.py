"""A seeded alpine landscape, made by erosion."""
