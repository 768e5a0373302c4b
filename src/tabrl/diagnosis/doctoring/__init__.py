"""`tabrl.doctor`: grading a result or a table, naming what went wrong, and testing the advice."""
