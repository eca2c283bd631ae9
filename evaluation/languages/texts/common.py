"""What raters read in every kind of study."""

from evaluation.languages.texts.text import Group, Text

CONSENT = Group(
    "Consent",
    sets_task=True,
    consent=Text(
        "This is a research study about pictures. You will look at photos and answer a simple "
        "question about them.\n\n"
        "We record your answers and how long each page takes. If you came through a recruiting "
        "platform or an invitation, we also keep your id there so that your work can be credited. "
        "We do not store your IP address, and results name nobody.\n\n"
        "Taking part is voluntary. You can stop at any time, and ask the researcher to erase your "
        "data."
    ),
    agree=Text("I have read this, and I agree to take part", "Beside a tick box."),
)
JOINING = Group(
    "Joining",
    study_of_pictures=Text("A study of pictures", "A research study; above the first heading."),
    before_you_start=Text("Before you start", "The consent's heading."),
    must_agree=Text("Tick the box to take part."),
    go_on=Text("Continue", "A button."),
    decline=Text("If you would rather not, decline and go back.", "A link: rather not take part."),
    just_close=Text("If you would rather not, just close this page.", "Rather not take part."),
    nothing_recorded=Text("Nothing has been recorded."),
    many_joining=Text("Many people are joining", "A heading: they are joining the study now."),
    solving=Text("Your browser is doing a short check. This page will go on by itself."),
    unsolved=Text(
        "Turn on JavaScript, try again in a few minutes, or ask the researcher for a personal link."
    ),
    instructions=Text("Instructions", "Above a heading."),
    welcome_back=Text("Welcome back"),
    what_to_do=Text("What to do", "The instructions' heading."),
    start=Text("Start", "A button."),
    carry_on=Text("Carry on", "A button, after a break."),
    keep_address=Text(
        "Each page is saved as you send it. Keep this address to come back later.", "Web address."
    ),
)
PRACTICE = Group(
    "Practice",
    practice=Text("Practice", "A heading: the exercise before the study."),
    attempt_of_two=Text("Attempt {number} of 2"),
    exactly_right=Text("Exactly right", "A heading: the practice was passed."),
    the_answers=Text("Here are the answers", "A heading: the right answers to the practice."),
    start_study=Text("Start the study", "A button."),
    example_number=Text("Example {number}", "Read out for a picture."),
    pictures_changed=Text("The pictures have changed. Please look at them again."),
)
PAGES = Group(
    "Pages",
    page_number=Text("Page {number}"),
    page_of=Text("Page {number} of {total}"),
    next=Text("Next", "A short button that sends the page."),
    finish=Text("Finish", "A short button that sends the last page."),
    page_saved=Text("Page {number} is saved"),
    have_answer=Text("We have your answer."),
    have_answer_for=Text("We have your answer for “{category}”."),
    first_answer_counts=Text("The first answer to a page is the one that counts."),
    answer_check=Text("Please also answer the question below the photos."),
    no_such_photo=Text("That answer names a photo that is not on this page. Please try again."),
    offline=Text(
        "You are offline. Nothing is lost: press again once you are connected.", in_scripts=True
    ),
)
CHECKS = Group(
    "Attention checks",
    sets_task=True,
    attention_check=Text(
        "This is an attention check. To show that you are reading, choose “{word}”.",
        "The word is one of four everyday nouns, which are offered below it.",
    ),
    check_apple=Text("Apple", "The fruit."),
    check_chair=Text("Chair", "The furniture."),
    check_river=Text("River"),
    check_window=Text("Window", "Of a house."),
)
LOADING = Group(
    "Photos that do not load",
    try_again=Text("Try again", "A button.", in_scripts=True),
    trying_again=Text("Trying again…", in_scripts=True),
    not_loaded=Text(
        "{count} photo has not loaded.", plural="{count} photos have not loaded.", in_scripts=True
    ),
    all_loaded=Text("Everything has loaded now. Please look at what you missed.", in_scripts=True),
    most_not_loaded=Text(
        "Most of the photos have not loaded. Wait for them, or check your connection and press "
        "“{try_again}”.",
        in_scripts=True,
    ),
    photo_loading=Text("The photo is still loading. Please wait for it.", in_scripts=True),
    some_loading=Text(
        "Some photos are still loading. Wait for them, or press again to go on without them.",
        in_scripts=True,
    ),
    all_photos_lost=Text(
        "None of the photos had loaded. Check your connection, look at them and send it again.",
        "“It” is the page.",
    ),
    most_photos_lost=Text(
        "Most of the photos had not loaded. Check your connection, look at them and send it again.",
        "“It” is the page.",
    ),
)
RECEIPT = Group(
    "The end",
    thank_you=Text("Thank you", "A heading."),
    finished=Text(
        "You have finished, and your {count} page is saved.",
        plural="You have finished, and your {count} pages are saved.",
    ),
    completion_code=Text("Completion code"),
    return_to=Text("Return to {platform}", "A button. The platform is a site, such as Prolific."),
    leaving_in=Text(
        "You will be taken there in {count} second.",
        plural="You will be taken there in {count} seconds.",
    ),
    more_pages=Text("More pages have come free, if you would like to go on."),
    another_page=Text("Do another page", "A button."),
    erasure=Text(
        "To have your data erased, give the researcher this reference:", "A code follows."
    ),
)
NOTICES = Group(
    "Notices",
    draft_heading=Text("This study has not started yet"),
    draft_notice=Text("Please open your link again later."),
    paused_heading=Text("This study is paused"),
    paused_notice=Text(
        "Everything you have sent is saved. Please open your link again later to carry on."
    ),
    closed_heading=Text("This study has ended"),
    closed_notice=Text("Thank you for your interest. It needs no more answers."),
    full_heading=Text("This study is full"),
    full_notice=Text(
        "Thank you for coming. Every place is taken, though one may come free if you try later."
    ),
    declined_heading=Text("You have not joined"),
    declined_notice=Text("Thank you for considering it. Nothing has been recorded."),
    unsuited_heading=Text("Thank you for your time"),
    unsuited_notice=Text("This study has no pages for you."),
    unpractised_heading=Text("Thank you for your time"),
    unpractised_notice=Text(
        "The study is only for those who get its practice right, so it ends here for you."
    ),
    crowded_heading=Text("Too many people are joining at once"),
    crowded_notice=Text("Please try again in a few minutes."),
    unavailable_heading=Text("This study is not available"),
    unavailable_notice=Text(
        "Everything you have sent is saved. Please tell the researcher, and try again later."
    ),
    unknown_heading=Text("This link does not work"),
    unknown_notice=Text("Please check that you have copied all of it."),
    broken_heading=Text("Something went wrong on our side"),
    broken_notice=Text("Go back and try again. If it keeps happening, please tell the researcher."),
    disk_full_heading=Text("The server’s disk is full"),
    disk_full_notice=Text(
        "This was not saved, but everything before it is. Reload this page to send it again; if "
        "that fails too, please tell the researcher."
    ),
    bad_link_heading=Text("This link cannot let you in"),
    by_invitation=Text("This study is by invitation. Please open the personal link you were sent."),
    lacks_id=Text("This link lacks your id. Please open the study from {platform}."),
    joined_already=Text("This browser has joined the study already, under another id."),
    go_on_as_before=Text("Go on as before", "A button: under the earlier id."),
)
PLATFORMS = Group(
    "Prolific and Connect",
    offer_title=Text("Look at photos and answer a simple question", "The study's title there."),
    offer_description=Text(
        "You will look at pages of photos, and answer a simple question about each. "
        "No special knowledge is needed."
    ),
    return_submission=Text(
        "Please return your submission on {platform}. That does not count against you.",
        "To return a submission is to give one's place back, and leave the study.",
    ),
    return_or_wait=Text(
        "If you would rather not wait, please return your submission on {platform}. "
        "That does not count against you."
    ),
    reason_declined=Text("You chose not to take part."),
    reason_unsuited=Text("The study’s practice or checks ruled you out before you began."),
    reason_no_room=Text("The study had no work for you."),
    again_heading=Text("You have been in this study before"),
    again_notice=Text("Each person can take part only once."),
    returned_heading=Text("You have left this study"),
    returned_notice=Text("Your answers will not be used."),
    rejected_heading=Text("Your part in this study has ended"),
    rejected_notice=Text("Prolific's message to you says why."),
    timed_out_heading=Text("Your time on Prolific has run out"),
    timed_out_notice=Text(
        "What you sent is saved. To be paid for it, please write to the researcher on Prolific."
    ),
    previewed_heading=Text("This is Prolific's preview"),
    previewed_notice=Text(
        "The link works, and nothing is recorded. If you are a participant, please open the study "
        "again from Prolific."
    ),
    see_as_rater=Text("Researchers: see the study as a rater", "A button."),
    link_expired=Text(
        "This link has expired or was altered. Please open the study again from Prolific."
    ),
)
# For the kinds that ask about one category a page.
CATEGORIES = Group(
    "Categories",
    one_category=Text(
        "Each page asks about one category. For “{category}”, it would say:",
        "The instructions follow.",
    ),
    category_page=Text("{category}: page {number}", "The title of the browser's tab."),
    progress=Text("Progress", "Read out for a bar."),
)
SAMPLE = Group(
    "The drawn sample's categories",
    sets_task=True,
    sample_lighthouse=Text("lighthouse"),
    sample_sailboat=Text("sailboat"),
    sample_balloon=Text("balloon", "A hot-air balloon."),
    sample_tulip=Text("tulip"),
    sample_toadstool=Text("toadstool", "A mushroom with a red cap."),
)

EVERY_KIND = (CONSENT, JOINING, PAGES, CHECKS, LOADING, RECEIPT, NOTICES, PLATFORMS)
