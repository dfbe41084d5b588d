"""How well the review does on games that its fit has not seen."""
