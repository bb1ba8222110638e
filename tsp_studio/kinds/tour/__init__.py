"""Shows and edits routes."""
