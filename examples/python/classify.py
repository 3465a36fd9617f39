"""Names the species of each penguin in a CSV file. It runs without dlc installed.

    python classify.py ../penguins.csv

penguins.py comes from: dlc emit ../penguins.rules -o penguins.py
"""

import csv
import sys

import penguins

if len(sys.argv) != 2:
    sys.exit("usage: python classify.py FILE.csv")

with open(sys.argv[1], newline="", encoding="utf-8") as file:
    for row in csv.DictReader(file):
        print(f"{penguins.predict(row)}, by rule {penguins.rule(row)}")
