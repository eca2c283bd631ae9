from pipeline.names import Spellings, name_key, path_key, plain_name


def test_case_spacing_and_the_encoding_of_accents_do_not_tell_names_apart():
    assert name_key(" Cafe\u0301\u00a0 NOIR") == name_key("café noir")
    assert name_key("cafe") != name_key("café")


def test_a_superscript_tells_names_apart_but_not_files():
    assert name_key("R²") != name_key("R2")
    assert path_key("R².JPG") == path_key("r２.jpg")


def test_a_path_is_the_same_from_any_system():
    spellings = ["horse/é.jpg", ".\\Horse\\E\u0301.JPG", "/horse//é.jpg", "cow/../horse/é.jpg"]
    assert set(map(path_key, spellings)) == {"horse/é.jpg"}
    assert path_key("../horse/é.jpg") != path_key("horse/é.jpg")


def test_the_exact_spelling_is_found_before_one_that_is_alike():
    spellings = Spellings(["Turkey", "turkey", "Horse"])
    found = [spellings.find(name) for name in ("Turkey", "turkey", "HORSE ", "cow")]
    assert found == ["Turkey", "turkey", "Horse", None]


def test_a_new_name_keeps_the_spelling_that_was_met_first():
    spellings = Spellings(["Horse"])
    assert [spellings.adopt(name) for name in ("horse", "Cow", "cow")] == ["Horse", "Cow", "Cow"]
    assert spellings.find("COW") == "Cow"


def test_another_key_keeps_letter_case():
    raters = Spellings(key=plain_name)
    assert [raters.adopt(name) for name in ("a 1", "A 1", "a  1")] == ["a 1", "A 1", "a 1"]
