"""The process that runs the program. It imports little, and only takes notes: all judging happens elsewhere."""
