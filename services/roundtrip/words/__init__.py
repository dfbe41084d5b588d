"""The words that are kept out of nicknames and chat."""
