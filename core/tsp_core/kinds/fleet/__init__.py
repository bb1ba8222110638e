"""Plans routes for several vehicles, with loads and opening hours."""
