"""The clock service: deadlines, holds and presence. It knows no rules and stores nothing."""
