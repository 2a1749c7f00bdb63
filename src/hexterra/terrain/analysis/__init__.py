"""What is worked out from a terrain: curvature, shadows and its summit."""
