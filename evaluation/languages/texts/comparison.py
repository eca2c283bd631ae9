"""What raters read when they judge models' images, in pairs or on scales."""

from evaluation.languages.texts.text import Group, Text

PROMPT = "The prompt is the text from which the images were generated."
KEYS = "Square brackets draw a key."

INSTRUCTIONS = Group(
    "Instructions",
    sets_task=True,
    pairs_instructions=Text("Look at both images, then answer each question."),
    scales_instructions=Text("Look at the image, then answer each question."),
)
QUESTIONS = Group(
    "Questions",
    sets_task=True,
    pair_preference=Text("Which image do you prefer?"),
    pair_match=Text("Which image matches the prompt better?", PROMPT),
    pair_quality=Text("Which image has the better visual quality?"),
    pair_closeness=Text("Which image is closer to the reference?", "The reference image."),
    scale_preference=Text("How good is this image, overall?"),
    scale_match=Text("How well does this image match the prompt?", PROMPT),
    scale_quality=Text("How good is this image's visual quality?"),
    scale_closeness=Text("How close is this image to the reference?", "The reference image."),
)


def scale(name: str, note: str, *labels: str) -> Group:
    points = {
        f"{name}_{point}": Text(label, f"Point {point} of 5 {note}. Keep it short.")
        for point, label in enumerate(labels, 1)
    }
    return Group("Labels of scales", sets_task=True, **points)


QUALITY = scale(
    "quality", "for quality, as in ITU-R BT.500", "Bad", "Poor", "Fair", "Good", "Excellent"
)
MATCH = scale(
    "match", "for matching a prompt", "Not at all", "Slightly", "Partly", "Mostly", "Fully"
)
CLOSENESS = scale(
    "closeness", "for likeness", "Very far", "Far", "Fairly close", "Close", "Identical"
)
PLAIN = scale("level", "for any question", "Very low", "Low", "Medium", "High", "Very high")
SCALES = (QUALITY, MATCH, CLOSENESS, PLAIN)

JUDGING = Group(
    "Judging images",
    two_images=Text("Each page shows two images."),
    one_image=Text("Each page shows one image."),
    up_to_pages=Text(
        "You will get up to {count} page.", plural="You will get up to {count} pages."
    ),
    takes_minutes=Text(
        "That takes about {count} minute.",
        "All the pages together.",
        plural="That takes about {count} minutes.",
    ),
    some_pairs=Text("A few pages ask only which of two images has the better visual quality."),
    the_prompt=Text("the prompt", f"Stands for {{category}} in instructions. {PROMPT}"),
    prompt=Text("Prompt", f"Read out for it. {PROMPT}"),
    final_once_prompted=Text("Your answer is final once the prompt appears.", PROMPT),
    image=Text("Image", "Above a lone image."),
    image_number=Text("Image {number}", "Above an image, and on its short button."),
    tie=Text("Tie", "A short button: the two images are equally good."),
    reference=Text("Reference", "Above the image to compare with, and on a short button."),
    reference_image=Text("The reference image", "Read out for it."),
    back=Text("Back", "A short button: to the previous question."),
    skip=Text("Skip this page", "A button."),
    please_answer=Text("Please answer “{question}”", in_scripts=True),
    image_loading=Text("An image is still loading. Please wait for it.", in_scripts=True),
    image_failed=Text(
        "An image has not loaded. Check your connection and press “{try_again}”, or skip this "
        "page.",
        in_scripts=True,
    ),
    image_lost=Text(
        "An image had not loaded. Check your connection, look and send it again.",
        "“It” is the page.",
    ),
)
VIEWER = Group(
    "Looking closely",
    looking_closely=Text("Looking closely", "The heading of the help on zooming."),
    help=Text("Help", "A short button."),
    view=Text("View", "Read out for the buttons that zoom."),
    zoom=Text("Zoom", "A heading in the help, and read out for the level."),
    zoom_in=Text("Zoom in"),
    zoom_out=Text("Zoom out"),
    actual_pixels=Text("Actual pixels (Z)", "A tip. Z is a key."),
    fit=Text("Fit", "A very short button: fit the image to the screen."),
    flip=Text("Flip", "A very short button: switch between images in one place. Not mirror."),
    flip_tip=Text("Flip in place (F)", "A tip: switch between images. F is a key."),
    both=Text("Both", "A very short button: show both images."),
    both_tip=Text("Both images (Esc)", "A tip. Esc is a key."),
    reference_tip=Text("Show or hide the reference (R)", "A tip. R is a key."),
    answering=Text("Answer", "A heading in the help: how to answer."),
    answering_help=Text(
        "Choose an answer to each question. “{back}” returns to an earlier one, and “{next}” "
        "sends the page."
    ),
    pair_keys=Text("Or press [1] or [2] to answer.", KEYS),
    tie_keys=Text("Or press [1] or [2] ([0] where a tie is offered) to answer.", KEYS),
    score_keys=Text("Or press the score's number to answer."),
    sending_keys=Text("[Backspace] goes back, and [Enter] sends.", KEYS),
    zoom_help=Text(
        "Pinch, or use + and −. “1:1” shows actual pixels, and “{fit}” the whole image.",
        "Pinch with two fingers.",
    ),
    zoom_keys=Text("Scrolling zooms too, and [Z] switches between “1:1” and “{fit}”.", KEYS),
    moving=Text("Move", "A heading in the help: how to move a zoomed image."),
    moving_help=Text("Drag the image."),
    moving_keys=Text("Or press the arrow keys."),
    flip_help=Text(
        "“{flip}” shows the images one after the other in the same place. “{both}” shows them "
        "together again."
    ),
    flip_keys=Text("Their keys are [F] and [Esc].", f"Of those two buttons. {KEYS}"),
    reference_help=Text(
        "An image marked “{reference}” is there to compare with, not to be judged. The button of "
        "that name shows or hides it."
    ),
    reference_keys=Text("Its key is [R].", f"Of that button. {KEYS}"),
)
PRACTICE = Group(
    "The practice's pairs",
    sets_task=True,
    practice_pairs=Text(
        "In each pair, one image has been damaged by blur and noise. Choose the other one: click "
        "its button, or press [1] or [2].",
        KEYS,
    ),
    pair_question=Text("Pair {number}: {question}"),
    check_answers=Text("Check my answers", "A button."),
    choose_in_pair=Text("Please choose an image in pair {number}."),
    no_pair_loaded=Text("No pair had loaded whole. Check your connection, look and send it again."),
    pairs_not_quite=Text("Not quite. Please look at each pair once more, and try again."),
    better=Text("Better", "Under an image."),
    worse=Text("Worse", "Under an image."),
    original_image=Text("The image as it was made."),
    degraded_image=Text("A blurred and noisy copy."),
)
