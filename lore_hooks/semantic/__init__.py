"""Optional search by meaning. Only `encoder` and `tokenizer` import NumPy when they load."""
