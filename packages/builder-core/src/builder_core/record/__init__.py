"""The record of a piece of work: its goal, its decisions and its proof."""
