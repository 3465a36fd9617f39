"""The default learner's machinery: a whole list, edited against one objective.

state      the arrays: the training rows, the list, and scratch space
editing    taking a rule out, finding its best place, putting it in
choosing   the best literal for a set of weighted rows, from a histogram
shaping    growing a rule and polishing it, literal by literal
annealing  the loop of random edits
objective  what is minimised, and the price of a condition
schedule   descents, restarts, and keeping to limits
settling   exact thresholds for the finished list
"""
