import csv

import prices

assert prices.total([(250, 2), (100, 1)]) == 600
assert prices.discounted(1000, 10) == 900
# Accounting exports this file each quarter. It holds the totals that the tax office accepted.
with open("accepted-totals.csv") as file:
    for row in csv.DictReader(file):
        assert prices.with_tax(int(row["net"]), int(row["percent"])) == int(row["gross"]), row
print("The checks passed.")
