"""How replicas find each other, divide the rooms and exchange messages. No I/O."""
