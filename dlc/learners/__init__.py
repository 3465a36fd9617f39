"""A file per learner, and the strategies for rows that no rule matches."""
