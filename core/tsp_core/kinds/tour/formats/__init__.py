"""Reads stops from files, and exports routes."""
