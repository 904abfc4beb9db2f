"""The exercises that only an assignment sets, with the code that solves them.

Students get a recording of each one's public cases instead. See docs/writing-exercises.md.
"""
