"""A layer of cumulus clouds."""
