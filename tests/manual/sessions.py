"""Counts the pages of each visitor, whose rows come together."""

import itertools
import sys

for visitor, rows in itertools.groupby(sys.stdin, key=lambda line: line.split("\t")[0]):
    print(visitor, sum(1 for _ in rows), sep="\t")
