"""Marking by hand: pages that go out to markers, and the files of marks that come back."""
