"""Shows and edits the data of a formula fit."""
