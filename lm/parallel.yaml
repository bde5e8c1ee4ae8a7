# A mixture for each language, side by side. The decoder pays its switch cost to go from one to another.
lm: {setup: parallel}
