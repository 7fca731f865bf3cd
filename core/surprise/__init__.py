"""How out of place a text's activations are in a class. Arrays in, arrays out."""
