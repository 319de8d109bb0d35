"""How people write numbers, dates and answers, and which way a column does."""
