"""What every game shares: seats, prompts, deadlines, absence and chance. No I/O.

Comments cite the numbered rules of docs/rules/table.md. Begin with `step`.
"""
