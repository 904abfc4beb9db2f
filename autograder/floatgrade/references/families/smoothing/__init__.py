"""The loss with label smoothing and ignored targets, and its gradient."""
