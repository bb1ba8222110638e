"""Compiles kernels with numba, caches them, and runs them on threads."""
