"""Pictures and masks that lie on a terrain."""
