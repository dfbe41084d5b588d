"""The gateway: who is this client, and what may it hear? It knows no rules."""
