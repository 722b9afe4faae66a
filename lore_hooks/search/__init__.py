"""Rank memories against a typed query (`matching`) or a code change (`relevance`)."""
