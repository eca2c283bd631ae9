"""What raters read on pages of photos to tick."""

from evaluation.languages.texts.text import Group, Text

ANY_NOUN = "The category can be any noun, so keep it in quotes and let no word agree with it."

INSTRUCTIONS = Group(
    "Instructions",
    sets_task=True,
    rating_instructions=Text(
        "Click on all images that show good representative examples of the category "
        "“{category}”. The {category} should be:\n"
        "- Large (covering at least ¼ of the picture)\n"
        "- Easily identified\n"
        "- Near the centre of the photo",
        f"{ANY_NOUN} The second may become “the object”. “- ” starts a list item.",
    ),
    ranking_instructions=Text(
        "Click on every photo that is a typical picture of the category “{category}”: one that "
        "would show someone what it usually looks like.",
        ANY_NOUN,
    ),
    cleanup_instructions=Text(
        "Click on every photo that shows the category “{category}”, and on no other.", ANY_NOUN
    ),
    pool_instructions=Text(
        "See that every photo of the category “{category}” is ticked, and no other.",
        f"Some arrive ticked already. {ANY_NOUN}",
    ),
)
EXAMPLES = Group(
    "Examples",
    sets_task=True,
    house=Text("house", "The category of the drawn examples."),
    good_example=Text("Yes", "Under an example that should be ticked."),
    bad_example=Text("No", "Under an example that should not be ticked."),
)
CAPTIONS = Group(
    "Captions of the drawn examples",
    sets_task=True,
    a_house=Text("A house."),
    not_a_house=Text("Not a house."),
    is_house=Text("This is a house."),
    is_tree=Text("This is a tree, not a house."),
    is_boat=Text("This is a boat, not a house."),
    large_clear_central=Text("Large, clear and central.", "Of a house in a picture."),
    too_small=Text("Too small.", "Of a house in a picture."),
    hard_to_identify=Text("Hard to identify.", "Of a house in a picture."),
    off_centre=Text("Far from the centre.", "Of a house in a picture."),
    house_is_good=Text("This house is large, clear and central."),
    house_is_small=Text("This house is too small."),
    house_is_off_centre=Text("This house is far from the centre."),
)
TICKING = Group(
    "Ticking photos",
    photo_number=Text("Photo {number}", "Read out for a photo."),
    enlarge_photo=Text("Enlarge photo {number}", "Read out for a button."),
    enlarged_photo=Text("Enlarged photo", "Read out for a window."),
    tick=Text("Tick", "A button that selects a photo.", in_scripts=True),
    untick=Text("Untick", "A button.", in_scripts=True),
    close=Text("Close", "A button that closes a window."),
    ticked=Text(
        "{count} ticked", "Photos. Keep it short.", plural="{count} ticked", in_scripts=True
    ),
    none_of_these=Text("None of these", "A tick box: none of these photos."),
    grid_keys=Text(
        "[←] [→] [↑] [↓] move, [Space] or [Enter] ticks, [E] enlarges, [Z] undoes, "
        "[N] is “{none_of_these}”, [Ctrl] [Enter] sends",
        "Square brackets draw a key. Name keys as keyboards do, and leave single letters alone.",
    ),
    tick_something=Text("Tick at least one photo, or “{none_of_these}”.", in_scripts=True),
    ticked_and_none=Text("You ticked some photos and also “{none_of_these}”. Untick one or other."),
    left_out=Text("This photo has not loaded, so it is left out for now.", in_scripts=True),
    confirm_none=Text("None of these?", "A heading: none of these photos?"),
    ticked_nothing=Text("You ticked no photo for “{category}”."),
    fine_answer=Text("That is a fine answer, if you meant it."),
    counts_as_attempt=Text("If you meant that, it counts as attempt {number} of 2."),
    yes_none=Text("Yes, none of these", "A button."),
    look_again=Text("Look again", "A button."),
    practice_of=Text("Practice: {category}", "A heading."),
    not_quite=Text("Not quite. Please read the instructions once more, and try again."),
    picture_number=Text("Picture {number}", "Read out for a picture."),
    enlarge_picture=Text("Enlarge picture {number}", "Read out for a button."),
    check_answer=Text("Check my answer", "A button."),
)
LABELLING = Group(
    "Labelling",
    ticks=Text("Ticks", "Read out for the buttons that tick many photos at once."),
    select_all=Text("Select all", "A short button."),
    clear=Text("Clear", "A short button that unticks every photo."),
    invert=Text("Invert", "A short button that swaps ticked and unticked."),
    undo=Text("Undo", "A short button."),
    labelling_keys=Text(
        "[←] [→] [↑] [↓] move, [Space] or [Enter] ticks, [E] enlarges, [Shift] with a click or an "
        "arrow takes a range, [N] is “{none_of_these}”, [Ctrl] [Enter] sends",
        "Square brackets draw a key.",
    ),
    back_a_page=Text("Back a page", "A short button."),
    correct_it=Text("Correct it", "A button: change the answer that was sent."),
    correcting=Text("You have sent this page. Change any tick, and save it again."),
    leave_as_was=Text("Leave it as it was", "A button: do not change the answer."),
    save=Text("Save", "A button."),
    too_late_to_correct=Text("This page can no longer be changed, so its earlier answer stands."),
)
SUGGESTIONS = Group(
    "A model's suggestions",
    sets_task=True,
    suggestions=Text(
        "Where a model is confident, photos arrive ticked: untick its mistakes. Other photos carry "
        "no suggestion, some of them at random to test the model, so tick any of those that "
        "belong.",
        "An AI model. Photos belong if they are of the category.",
    ),
)
