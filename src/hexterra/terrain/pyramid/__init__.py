"""A terrain's posts at every level of detail: their surface, their errors, and where they are kept."""
