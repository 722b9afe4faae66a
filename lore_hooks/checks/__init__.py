"""Check a change, a commit message or a command against the memories."""
