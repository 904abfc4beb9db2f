"""An autograder for Gradescope: `bundle` writes its zip, and `run` is what Gradescope starts."""
