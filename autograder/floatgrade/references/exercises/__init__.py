"""One module for each function, named after it."""
