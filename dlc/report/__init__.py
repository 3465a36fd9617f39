"""Views of a rule file and its results, for the terminal and the browser."""
