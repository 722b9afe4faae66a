"""Keep every version of every memory that a read has seen."""
