"""Shows the inside of a run: its variety, the birth of one child, and how to repeat it."""
