"""Keeping the prompts that can be compared, and saying what was missing, identical or unlike."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evaluation.kinds.comparison.material import Material, Prompt
from evaluation.kinds.comparison.questions import Question
from pipeline.errors import UserError
from pipeline.wording import counted, listed, shortened

MOST_EXAMPLES = 10


@dataclass(frozen=True)
class Needs:
    """What a prompt must have, to be put to raters."""

    questions: Sequence[Question]
    pairs: bool

    def check(self, material: Material) -> None:
        """Refuse what no prompt could serve, before any image is read."""
        if self.pairs and len(material.models) < 2:
            found = f"Only “{material.models[0]}” has" if material.models else "No model has"
            raise UserError(f"{found} images; comparing side by side takes two models or more.")
        for question in self.questions:
            if question.needs_text and not any(one.text for one in material.prompts):
                raise _lacking(question, "prompt", "a prompts file with the columns id and prompt")
            if question.needs_reference and not any(one.reference for one in material.prompts):
                raise _lacking(question, "reference", "the prompts file a reference column")

    def fault(self, prompt: Prompt, models: int) -> str:
        if not prompt.samples:
            return "with no image"
        if len(prompt.samples) < min(models, 2):
            return "with only one model's images"
        if not prompt.text and any(one.needs_text for one in self.questions):
            return "with no text to ask about"
        if not prompt.reference and any(one.needs_reference for one in self.questions):
            return "with no reference to ask about"
        return ""

    def require_met(self, material: Material) -> None:
        if not material.prompts:
            raise UserError(
                "No prompt can be compared; each needs images with its id as their name in the "
                "models' folders, and any text or reference that a question asks about."
            )
        if self.pairs and all(len(images_of(one)) < 2 for one in material.prompts):
            raise UserError("The models' images are identical, so there is nothing to compare.")


def _lacking(question: Question, what: str, remedy: str) -> UserError:
    return UserError(
        f"“{shortened(question.name)}” asks about the {what}, and there is none; "
        f"give {remedy}, or ask another question."
    )


def images_of(prompt: Prompt) -> set[int]:
    return {one.image_id for samples in prompt.samples.values() for one in samples}


def some(names: Sequence[str]) -> str:
    return listed(names, MOST_EXAMPLES, lambda name: shortened(" ".join(name.split())))


def keep_comparable(material: Material, needs: Needs) -> None:
    by_fault = defaultdict(list)
    for prompt in material.prompts:
        by_fault[needs.fault(prompt, len(material.models))].append(prompt)
    material.prompts = by_fault.pop("", [])
    for fault, prompts in by_fault.items():
        names = [_with_owner(prompt) for prompt in prompts]
        material.notes.append(f"Left out {counted(len(names), 'prompt')} {fault}: {some(names)}.")
    for model in list(material.models) if material.prompts else ():
        missing = [one.name for one in material.prompts if model not in one.samples]
        if len(missing) == len(material.prompts):
            material.models.remove(model)
            material.notes.append(f"Left out “{model}”, which has no image of any prompt compared.")
        elif missing:
            count = counted(len(missing), "prompt")
            material.notes.append(f"“{model}” has no image for {count}: {some(missing)}.")
    material.notes += _identical(material)


def _with_owner(prompt: Prompt) -> str:
    if len(prompt.samples) != 1:
        return prompt.name
    return f"{shortened(prompt.name, 36)} ({next(iter(prompt.samples))})"


def _identical(material: Material) -> list[str]:
    shared = defaultdict(list)  # prompts, by the models that have one image in common
    for prompt in material.prompts:
        owners: dict[int, dict[str, None]] = defaultdict(dict)
        for model, samples in prompt.samples.items():
            for sample in samples:
                owners[sample.image_id][model] = None
        for models in dict.fromkeys(tuple(each) for each in owners.values() if len(each) > 1):
            shared[models].append(prompt.name)
    commonest = sorted(shared.items(), key=lambda pair: -len(pair[1]))
    notes = [
        f"{listed([f'“{model}”' for model in models])} have identical images for "
        f"{counted(len(names), 'prompt')}, which raters see as one image: {some(names)}."
        for models, names in commonest[:MOST_EXAMPLES]
    ]
    if rest := len(commonest[MOST_EXAMPLES:]):
        notes.append(f"So do {counted(rest, 'more set')} of models.")
    return notes


def note_sizes(material: Material, sizes: Mapping[int, tuple[int, int]]) -> None:
    """Name the models whose images' size, given by id, mostly differs from the others'."""
    odd: dict[str, list[str]] = defaultdict(list)
    for prompt in material.prompts:
        own = {model: sizes[samples[0].image_id] for model, samples in prompt.samples.items()}
        ((usual, _),) = Counter(own.values()).most_common(1)
        for model, size in own.items():
            if size != usual:
                odd[model].append("{} × {} against {} × {}".format(*size, *usual))
    for model, found in odd.items():
        material.notes.append(
            f"The images of “{model}” differ in size from the others' for "
            f"{counted(len(found), 'prompt')}, as in {found[0]}; raters might tell it by that."
        )


def headline(material: Material) -> str:
    counts = [len(each) for prompt in material.prompts for each in prompt.samples.values()]
    samples = f", with up to {max(counts)} samples a prompt" if max(counts, default=0) > 1 else ""
    extras = [
        f"{sum(bool(one.text) for one in material.prompts):,} with text",
        f"{sum(bool(one.reference) for one in material.prompts):,} with a reference",
    ]
    return (
        f"{counted(len(material.models), 'model')} ({listed(material.models)}) on "
        f"{counted(len(material.prompts), 'prompt')} ({', '.join(extras)}): "
        f"{counted(sum(counts), 'image')}{samples}."
    )
