"""The instructor's side of personal tasks: their answers, and proof that each can be solved."""
