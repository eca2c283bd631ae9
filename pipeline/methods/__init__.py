"""The built-in methods, in the order that pages show them."""

from pipeline.methods import deep, full, random, search, shape, typical

METHODS = {
    module.METHOD.name: module.METHOD
    for module in [
        deep,
        full,
        shape,
        typical,
        search,
        random,
    ]
}
