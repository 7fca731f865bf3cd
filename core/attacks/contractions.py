"""Contractions as CheckList changes them: all expanded, or all contracted."""

import re

# An ending, the word that it stands for, and the words that take it.
_ENDINGS = [
    ("n't", "not", "is are was were do does did has have had could would should"),
    ("n't", "not", "might must need ought"),
    ("'s", "is", "he she it that there what when where who why how"),
    ("'re", "are", "we you they what"),
    ("'m", "am", "i"),
    ("'ll", "will", "i you he she it we they who how"),
    ("'d", "would", "i you he she it we they that there"),
    ("'d", "did", "how where"),
    ("'ve", "have", "i you we they who where could would should might must"),
]
_LONG_FORMS = {
    **{
        stem + ending: f"{stem} {word}"
        for ending, word, stems in _ENDINGS
        for stem in stems.split()
    },
    "can't": "cannot",
    "won't": "will not",
    "shan't": "shall not",
    "ain't": "is not",
    "ma'am": "madam",
}
# CheckList expands these but never makes them; the same goes for every "'ve" but "who've".
_ONLY_EXPANDED = {"ain't", "ma'am", "he'd", "he'll", "how'll"}
_SHORT_FORMS = {
    long: short
    for short, long in _LONG_FORMS.items()
    if short not in _ONLY_EXPANDED and (short == "who've" or not short.endswith("'ve"))
}


def expand(text: str) -> str:
    return _rewrite(text, _LONG_FORMS, followed_by=r"\b")


def contract(text: str) -> str:
    """Contracts long forms that a space follows: "Yes, it is." has no short form."""
    return _rewrite(text, _SHORT_FORMS, followed_by="(?= )")


def contraction_variants(text: str) -> list[str]:
    return [variant for variant in (expand(text), contract(text)) if variant != text]


def _rewrite(text: str, forms: dict[str, str], followed_by: str) -> str:
    def swap(match: re.Match[str]) -> str:
        # The first letter stays as typed, which keeps a capital.
        return match[0][0] + forms[match[0].lower()][1:]

    return re.sub(rf"\b(?a:{'|'.join(forms)}){followed_by}", swap, text, flags=re.IGNORECASE)
