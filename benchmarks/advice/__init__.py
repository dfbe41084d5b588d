"""Whether the review's advice wins more games than the moves that it criticises."""
