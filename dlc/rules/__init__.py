"""The rule list itself: its IR, its text form and its meaning."""
