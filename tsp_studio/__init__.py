"""This package holds the window and the command line."""
