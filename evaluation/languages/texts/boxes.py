"""What raters read when they draw boxes."""

from evaluation.languages.texts.grid import ANY_NOUN
from evaluation.languages.texts.text import Group, Text

INSTRUCTIONS = Group(
    "Instructions",
    sets_task=True,
    boxes_instructions=Text(
        "Draw one rectangle round the photo's main “{category}”, as tightly as you can while "
        "keeping all of it inside. If there is no clear one, say so.",
        ANY_NOUN,
    ),
    sky_instructions=Text(
        "Draw one rectangle inside the sky: as large as you can, with as little else in it as you "
        "can. If the photo shows no sky, say so."
    ),
)
DRAWING = Group(
    "Drawing",
    canvas=Text("The photo to draw on", "Read out for the photo."),
    how_to_draw=Text("Drag to draw. Drag the rectangle or its handles to adjust it."),
    drawing_keys=Text(
        "Keys: [Space] starts one, arrows move it, [Shift] + arrows resize it, [N] says there is "
        "none, [Enter] sends.",
        "Square brackets draw a key. “One” is a rectangle; “none” is nothing to draw round.",
    ),
    no_object=Text("There is no clear “{category}”", f"A tick box. {ANY_NOUN}"),
    no_sky=Text("There is no sky", "A tick box."),
    start_again=Text("Start again", "A button that removes the rectangle."),
    rectangle_at=Text(
        "From {left}% to {right}% across, and {top}% to {bottom}% down.",
        "Read out: where the rectangle is, from the photo's top left corner.",
        in_scripts=True,
    ),
    draw_something=Text("Draw a rectangle, or say that there is nothing to draw.", in_scripts=True),
    bad_rectangle=Text("That rectangle is too small, or not on the photo. Please draw it again."),
    canvas_lost=Text("This photo would not load. Try again, or go on without it."),
    needs_scripts=Text("Drawing needs JavaScript. Please turn it on and reload this page."),
)
