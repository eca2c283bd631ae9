"""What tells raters the right answers, and tests them: examples, and photos with known answers."""

from evaluation.crowd import slots
from evaluation.kinds import kind_of
from evaluation.models import Example, Item, Study
from evaluation.studies.copying import copy_soon
from evaluation.studies.freeing import freeing_images_of
from evaluation.studies.lifecycle import require_draft
from pipeline.errors import UserError
from pipeline.imports.images import store_image
from pipeline.storage.keeping import keeping_files


@keeping_files()
def add_example(study: Study, photo: bytes, good: bool, caption: str, practice: bool) -> Example:
    """Sent twice, it is added once."""
    require_draft(study)
    if not kind_of(study).own_examples:
        raise UserError(f"A {study.kind} study takes no examples; its practice makes its own.")
    try:
        image = store_image(photo)
    except UserError as error:
        raise UserError(f"That photo cannot be an example. {error}") from None
    fields = {"image": image, "good": good, "caption": caption, "practice": practice}
    with slots.locked(study):
        require_draft(study)  # again, since storing a photo takes time
        example = study.examples.filter(**fields).first() or study.examples.create(**fields)
    copy_soon(study, has_changed=True)
    return example


def remove_example(study: Study, example_id: int) -> None:
    with freeing_images_of(study), slots.locked(study):
        require_draft(study)
        study.examples.filter(pk=example_id).delete()


def set_known_answer(item: Item, name: str | None) -> None:
    """Give a draft's photo one of its kind's known answers, by name, or none."""
    study = item.category.study
    offered = {known.name: known.value for known in kind_of(study).known_answers}
    if name is not None and name not in offered:
        raise UserError(f"“{name[:40]}” is not a known answer in a {study.kind} study.")
    with slots.locked(study):
        require_draft(study)
        item.known = None if name is None else offered[name]
        item.save(update_fields=["known"])
