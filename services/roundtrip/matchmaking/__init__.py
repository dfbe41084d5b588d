"""Who plays with whom: lobbies, the queue, ratings and past games."""
