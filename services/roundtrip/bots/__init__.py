"""The bots of each game, and the service that runs them. Begin with `bot`, then `service`."""
