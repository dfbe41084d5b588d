"""What players read, in Korean and English: templates that the page and the terminal share."""
