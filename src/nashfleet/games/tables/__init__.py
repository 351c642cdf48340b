"""Games that are given by tables of pay-offs."""
