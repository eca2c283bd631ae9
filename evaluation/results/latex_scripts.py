"""What a paper's preamble needs for names in scripts other than Latin."""

from evaluation.results.fonts import EAST_ASIAN, han_style, noto_family, scripts_in

# For each script, a language of babel's that is written in it.
LANGUAGES = {
    **{name: name.lower() for name in ("Arabic", "Armenian", "Bengali", "Georgian", "Greek")},
    **{name: name.lower() for name in ("Gujarati", "Hebrew", "Kannada", "Khmer", "Lao")},
    **{name: name.lower() for name in ("Malayalam", "Sinhala", "Tamil", "Telugu", "Thai")},
    **{"Cyrillic": "russian", "Devanagari": "hindi", "Ethiopic": "amharic"},
    **{"Gurmukhi": "punjabi", "Myanmar": "burmese"},
}
EAST_ASIAN_LANGUAGES = {"SC": "chinese", "JP": "japanese", "KR": "korean"}


def instructions(text: str, language: str) -> list[str]:
    """Nothing, if the text is all Latin."""
    scripts = scripts_in(text) - {"Latin"}
    if not scripts:
        return []
    fonts = {LANGUAGES[name]: noto_family(name) for name in sorted(scripts & set(LANGUAGES))}
    if east_asian := scripts & set(EAST_ASIAN):
        styles = {han_style({script}, language) for script in east_asian - {"Han"}}
        # The last has the characters that these languages share.
        for style in [*sorted(styles), han_style(scripts, language)]:
            fonts.pop(EAST_ASIAN_LANGUAGES[style], None)
            fonts[EAST_ASIAN_LANGUAGES[style]] = noto_family("Han", style)
    lines = [
        "Some names are in scripts that pdfLaTeX cannot set. Use LuaLaTeX, install the Noto fonts",
        "(fonts-noto-core and fonts-noto-cjk on Debian or Ubuntu), and add to the preamble:",
        r"  \usepackage[english,bidi=basic]{babel}",
    ]
    for name, family in fonts.items():
        lines.append(rf"  \babelprovide[import,onchar=ids fonts]{{{name}}}")
        lines.append(rf"  \babelfont[{name}]{{rm}}[Renderer=HarfBuzz]{{{family}}}")
    for script in sorted(scripts - {*LANGUAGES, *EAST_ASIAN}):
        lines.append(f"The script {script} needs a language and font of your choice, likewise.")
    return lines
