"""Shows and edits functions."""
