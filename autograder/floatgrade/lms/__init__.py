"""Rosters, submissions, grades and feedback, to and from an LMS."""
