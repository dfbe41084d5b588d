"""How replicas find each other, share out the rooms and keep each other informed. No I/O."""
