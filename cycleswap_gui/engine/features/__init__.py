"""From texts and other columns to the numbers that a learner sees."""
