"""What an environment may do to one variable."""

# CHANGED is for categories, whose whole table of chances may differ.
SAME, SHIFTED, RESCALED, SET, CHANGED = range(5)
KINDS = ("same", "shifted", "rescaled", "set", "changed")
