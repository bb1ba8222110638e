"""Lets users write crossovers, mutations and selections of their own."""
