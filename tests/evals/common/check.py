import prices

assert prices.total([(250, 2), (100, 1)]) == 600
assert prices.discounted(1000, 10) == 900
print("The checks passed.")
