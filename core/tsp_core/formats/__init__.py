"""Files in and out. `reading` and `exporting` choose among the formats."""
