"""Street maps from OpenStreetMap: travel costs, the ways between stops, and addresses."""
