"""Provides the window, and the parts that all workspaces share. Nothing here names a kind."""
