"""Classify shell text in a test. The text is data, and nothing runs it."""

from builder_core.guards.classifier.classify import of_command
from builder_core.shell.reader import read


def sends(text, cwd="/nowhere/shop"):
    return [send for command in read(text, str(cwd)) for send in of_command(command)]


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]
