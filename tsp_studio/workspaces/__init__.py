"""One workspace for each kind of job. They connect panels and views to a run."""
