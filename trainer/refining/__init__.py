"""Steps that improve the vectors of any method."""
