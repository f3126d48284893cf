"""Config, tasks, learners, brains, runs, evaluation and the command line."""
