"""A season of honest players and cheats, through the service's own rating code."""
