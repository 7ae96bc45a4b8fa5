"""Panoramas are refused as new references and as queries: at the size that is searched, a landmark is too small."""

from sightmark.errors import PanoramaError
from sightmark.photos.reading import Photo


class PanoramaOptions:
    widest = 3.0  # two thirds as many are named as from ordinary photos; at 4, under half; at 5, a quarter
    tallest = 4.0  # more lenient, as so tall a picture is often one tower, cropped
    sphere_shape = (1.95, 2.05)  # width over height, for 360 by 180 degrees
    sphere_width = 3000  # pixels: no screen of that shape has so many, and no 360-degree camera fewer
    pole_levels = 2.0  # the deviation within a row of pixels that all show one point
    clipped = (24, 250)  # grey levels beyond which a row is flat anyway: night, a white sky, a border


def refuse_panorama(photo: Photo) -> Photo:
    width, height = photo.original_size
    if _is_sphere(photo):
        raise PanoramaError("the photo is a 360-degree panorama: export an ordinary view of the landmark from it")
    if width > PanoramaOptions.widest * height or height > PanoramaOptions.tallest * width:
        raise PanoramaError(f"the photo is a panorama: crop it to the landmark ({width} x {height} pixels)")
    return photo


def _is_sphere(photo: Photo) -> bool:
    """By its metadata or else by its poles, which an equirectangular picture stretches into its first and last row."""
    options, (width, height) = PanoramaOptions, photo.original_size
    if not options.sphere_shape[0] <= width / height <= options.sphere_shape[1]:
        return False
    poles, (dark, bright) = photo.gray[[0, -1]], options.clipped
    flat = poles.std(axis=1).max() <= options.pole_levels and any(dark < level < bright for level in poles.mean(axis=1))
    framed = photo.gray[:, [0, -1]].std(axis=0).min() <= options.pole_levels
    return photo.equirectangular or (width >= options.sphere_width and bool(flat) and not framed)
