"""G1 policies that were made elsewhere, and the formats that describe them."""
