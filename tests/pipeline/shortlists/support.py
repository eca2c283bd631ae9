from pipeline.models import Category
from pipeline.shortlists.drawing import shortlist_of
from tests.support import make_category, make_run


def ranked(name="tulip", count=12, picks=7, method="deep", scene="tulip"):
    """A category, and its photos in the order that one run has them."""
    category = make_category(name, count, scene)
    photos = list(category.pool())
    make_run(category, method, photos, picks)
    return category, photos


def current(category):
    return shortlist_of(Category.objects.get(pk=category.pk))


def shown(category, photos):
    """The shortlist, as indexes into `photos`."""
    return [photos.index(photo) for photo in current(category).photos]
