"""The renderer and its passes."""
