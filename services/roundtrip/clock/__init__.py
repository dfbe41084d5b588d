"""The clock: who is there, and what is due? It knows no rules and stores nothing."""
