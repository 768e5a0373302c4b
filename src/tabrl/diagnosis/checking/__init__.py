"""`check`: run someone's own program, and judge what it did. `program.py` goes through these in order.

running, watching/         run it in a process of its own, and keep a record of its steps and writes
tables, pairing, run       find its tables, and the step that each update belongs to
readings, returns          list the targets that it may have used
fitting, rules             find the target, α and γ that give exactly the numbers it wrote
mistakes/                  one detector for each mistake
standing                   grade the final table among correct runs
report, folder             say so
"""
