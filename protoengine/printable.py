"""Users' text without the characters that a terminal would act on, or that XML forbids."""

#: Invisible, but part of the spelling of many emoji and of Persian and Indic words.
_JOINERS = "\u200c\u200d"


def printable(text: str, otherwise: str = " ") -> str:
    return "".join(c if c.isprintable() or c in _JOINERS else otherwise for c in text)
