"""New classes from a few views, without gradients."""
