"""Views with ground truth, for computer vision."""
