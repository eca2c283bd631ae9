"""The built-in methods, in the order that pages show them."""

from pipeline.methods import full, random, search, shape, typical

METHODS = {
    module.METHOD.name: module.METHOD
    for module in [
        full,
        shape,
        typical,
        search,
        random,
    ]
}
