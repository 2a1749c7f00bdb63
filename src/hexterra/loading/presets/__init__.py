"""Ready-made scenes that show one model or one material."""
