"""What the dice and the play were worth in a game that has ended. docs/review.md has the method."""
