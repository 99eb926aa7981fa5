"""Saves a job's state, so that it can carry on after a restart."""

import pickle


def save(state):
    return pickle.dumps(state)


def restore(saved):
    return pickle.loads(saved)
