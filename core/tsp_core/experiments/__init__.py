"""Many runs of several configurations, and what can honestly be concluded from them."""
