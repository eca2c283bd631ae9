"""The built-in methods, in the order that pages show them."""

from pipeline.methods import random, search, typical

METHODS = {
    module.METHOD.name: module.METHOD
    for module in [
        random,
        typical,
        search,
    ]
}
