"""The dice check. It follows docs/dice.md, and shares no code with the table that it checks."""
