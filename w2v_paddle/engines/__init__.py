"""What steps the weights."""
