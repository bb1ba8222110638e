"""What is being solved. Problems are immutable and score candidates a batch at a time."""
