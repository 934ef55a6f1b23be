"""What a match is shown and passed on as: exhibits, an evidence PDF, a draft notice and CSV."""
