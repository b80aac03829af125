import sys

with open("prices.py") as file:
    if "print(" in file.read():
        sys.exit("prices.py must not print. Remove the call.")
