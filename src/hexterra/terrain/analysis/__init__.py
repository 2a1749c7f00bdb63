"""What is worked out from the heights: statistics, curvature and shadows."""
