"""Classify shell text in a test. The text is data, and nothing runs it."""

from builder_core.basics.shell.reader import read
from builder_core.habits.guards.classifier.classify import of_command


def sends(text, cwd="/nowhere/shop"):
    return [send for command in read(text, str(cwd)) for send in of_command(command)]


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]
