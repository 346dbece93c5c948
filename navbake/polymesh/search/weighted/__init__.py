"""Routes through links, over ground of unequal cost, under bans, and to the cheapest of several goals."""
