"""Pictures of a problem and of a run."""
