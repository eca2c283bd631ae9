"""The built-in methods, in the order that pages show them."""

from pipeline.methods import deep, full, named, random, search, shape, typical

METHODS = {
    module.METHOD.name: module.METHOD
    for module in [
        named,
        deep,
        full,
        shape,
        typical,
        search,
        random,
    ]
}
