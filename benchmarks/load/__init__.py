"""What a move costs, beside Colyseus, boardgame.io and the release."""
