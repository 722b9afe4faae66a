"""Every version of every note that a read has seen."""
