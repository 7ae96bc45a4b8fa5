"""The palette and the drawings of `sightmark.brand`, in a browser's formats."""

import io

from PIL import ImageColor

from sightmark.brand import drawings
from sightmark.brand.palette import PALETTE

_GROUND, _STROKE = PALETTE["page"].dark, PALETTE["accent"].dark


def palette_css() -> str:
    """A variable for each colour. Paper is always light, and iPhones before 2024 do not know `light-dark()`."""
    light = "".join(f"--{name}:{colour.light};" for name, colour in PALETTE.items())
    dark = "".join(f"--{name}:{colour.dark};" for name, colour in PALETTE.items())
    return f":root{{{light}}}\n@media screen and (prefers-color-scheme:dark){{:root{{color-scheme:dark;{dark}}}}}\n"


def logo_svg() -> str:
    pen = f'fill="none" stroke="{_STROKE}" stroke-width="{drawings.PEN}" stroke-linecap="round" stroke-linejoin="round"'
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-4 -4 32 32">'
        f'<rect x="-4" y="-4" width="32" height="32" rx="8" fill="{_GROUND}"/>'
        f'<path d="{drawings.svg_path(drawings.ICONS["logo"])}" {pen}/></svg>'
    )


def logo_png() -> bytes:
    """For a home screen, with a margin that a launcher may cut to any shape. Eight shades keep it small."""
    side, margin, shades = 512, 96, 8
    strokes = drawings.mask(drawings.ICONS["logo"], side - 2 * margin).crop(
        (-margin, -margin, side - margin, side - margin)
    )
    image, file = strokes.point(lambda level: level * shades // 256), io.BytesIO()
    ends = list(zip(ImageColor.getrgb(_GROUND), ImageColor.getrgb(_STROKE), strict=True))
    image.putpalette([low + (high - low) * shade // (shades - 1) for shade in range(shades) for low, high in ends])
    image.save(file, "PNG", optimize=True)
    return file.getvalue()
