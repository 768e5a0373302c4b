"""`check`: run someone's own program, and judge what it did.

running, watching/   run it in a process of its own, and keep a record of its steps and writes
tables, pairing      find its tables, and the step that each update belongs to
fitting, rules       find the rule, α and γ that give exactly the numbers it wrote
mistakes/            one detector for each mistake
standing             grade the final table among correct runs
report, folder       say so
"""
