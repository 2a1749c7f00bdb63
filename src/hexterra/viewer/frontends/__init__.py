"""The window and the notebook widget that show a session."""
