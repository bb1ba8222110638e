"""Lin-Kernighan and edge assembly together, region by region if need be."""
