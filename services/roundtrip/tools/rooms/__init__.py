"""What an operator can see of rooms, and do to them."""
