// From a photo of any size to the small, upright JPEG that is sent. It is JPEG because Safari encodes no WebP.

const MOST_BYTES = 15_000; // 2.5 s at 50 kbit/s
const SIDE = 448; // of the tuning photos, 384 to 512 px were named equally often, and 640 px less
const QUALITY = { least: 0.05, most: 0.9, halvings: 5 };

function drawn(source, width, height) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = canvas.getContext("2d", { willReadFrequently: true }); // so that no graphics card is waited for
  context.fillStyle = "#fff";
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = "high";
  context.drawImage(source, 0, 0, width, height);
  return canvas;
}

/** In halves, since some browsers skip pixels in a longer step. No canvas is large: an iPhone would leave it blank. */
function scaled(image, side) {
  const long = Math.max(image.naturalWidth, image.naturalHeight);
  const [width, height] = [image.naturalWidth, image.naturalHeight].map((length) =>
    Math.max(1, Math.round(length * Math.min(1, side / long))),
  );
  const steps = [4, 2].filter((times) => times * side < long);
  return [...steps, 1].reduce((source, times) => drawn(source, times * width, times * height), image);
}

/** Encoders add a colour profile, and Safari's adds EXIF. Only the segments that hold the picture are kept. */
function withoutMetadata(jpeg) {
  const kept = [...jpeg.subarray(0, 2)];
  let at = 2;
  while (at < jpeg.length && jpeg[at + 1] !== 0xda) {
    const end = at + 2 + 256 * jpeg[at + 2] + jpeg[at + 3];
    if (jpeg[at + 1] <= 0xe0) kept.push(...jpeg.subarray(at, end));
    at = end;
  }
  return Uint8Array.from(kept.concat(Array.from(jpeg.subarray(at))));
}

/** Not `toBlob`, for which Chrome waits until the page is idle. */
function encoded(canvas, quality) {
  const text = atob(canvas.toDataURL("image/jpeg", quality).split(",")[1]);
  return withoutMetadata(Uint8Array.from(text, (char) => char.charCodeAt(0)));
}

/** The best that fits, if any does. Browsers mean different things by a quality, so it is found by trial. */
function fitted(canvas) {
  let { least, most } = QUALITY;
  let best = null;
  for (let trial = 0; trial < QUALITY.halvings; trial++) {
    const quality = (least + most) / 2;
    const jpeg = encoded(canvas, quality);
    if (jpeg.length <= MOST_BYTES) [best, least] = [jpeg, quality];
    else most = quality;
  }
  return best;
}

/** Rejects a file that the browser cannot decode. An <img> turns it upright, and reads HEIC on an iPhone. */
export async function shrink(file) {
  const image = new Image();
  try {
    await new Promise((onload, onerror) => Object.assign(image, { onload, onerror, src: URL.createObjectURL(file) }));
    for (let side = SIDE; ; side *= 0.8) {
      const jpeg = fitted(scaled(image, side));
      if (jpeg) return jpeg;
    }
  } finally {
    URL.revokeObjectURL(image.src);
  }
}
