"""Every version of every memory that a read has seen."""
