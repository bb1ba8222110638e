"""Models the work in one workspace without Qt: its document, undo, run, rewinding and saving."""
