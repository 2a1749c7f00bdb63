"""Each module is a group, found by its name, with a function `rows(bench: Bench) -> Iterator[Row]`.

Import hexterra and its peers only inside the functions given to `Bench.run`, so that no contender's
process pays for another's libraries.
"""
