"""Question banks and printed exams, made of the book's questions with other numbers."""
