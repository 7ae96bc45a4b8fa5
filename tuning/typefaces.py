"""Cuts the app's Chinese and Japanese fonts from Noto Sans CJK: the common characters, and all that the app says."""

import sys
from itertools import product
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

from sightmark.translations import translation

FOLDER = Path(__file__).parents[1] / "mobile_client/sightmark_client/app/ui/typefaces"
# The face within the collection, and the rows of the national standard that hold punctuation, kana and level 1.
FACES = {"ja": (0, "euc_jp", (1, 3, 4, 5, *range(16, 48))), "zh": (2, "gb2312", (1, 3, *range(16, 56)))}

if __name__ == "__main__":
    for language, (face, encoding, rows) in FACES.items():
        codes = (bytes((0xA0 + row, 0xA0 + cell)) for row, cell in product(rows, range(1, 95)))
        common = "".join(code.decode(encoding, "ignore") for code in codes)
        latin = "".join(map(chr, range(0x20, 0x100)))  # A text field has one font for all that is typed.
        cutter = subset.Subsetter(subset.Options(layout_features=[], hinting=False, notdef_outline=True))
        cutter.populate(text=latin + common + str(translation("app", [language]).messages))
        cutter.subset(font := TTFont(sys.argv[1], fontNumber=face, recalcTimestamp=False))
        font.save(FOLDER / f"{language}.otf")
