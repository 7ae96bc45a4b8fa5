// Positions on the Earth, as in sightmark/geo.py.

const EARTH_RADIUS_M = 6_371_008.8;
const radians = (degrees) => (degrees * Math.PI) / 180;

// Python rounds an exact half to the even side. Of hundredths, only eighths lie exactly between two.
const whole = (value) => (Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value));
const hundredths = (value) => (Number.isInteger(8 * value) ? whole(100 * value) / 100 : Number(value.toFixed(2)));

/** The position to about a kilometre, which is all that may leave the phone. */
export function rounded(position) {
  const lat = hundredths(position.lat);
  const step = 0.01 * Math.max(1, whole(1 / Math.max(Math.cos(radians(lat)), 1e-3)));
  return { lat, lon: Math.min(180, Math.max(-180, hundredths(whole(position.lon / step) * step))) };
}

/** Infinite if either is not known. */
export function metresBetween(from, to) {
  if (!from || !to) return Infinity;
  const haversine = (degrees) => Math.sin(radians(degrees) / 2) ** 2;
  const across = Math.cos(radians(from.lat)) * Math.cos(radians(to.lat)) * haversine(to.lon - from.lon);
  return 2 * EARTH_RADIUS_M * Math.asin(Math.min(1, Math.sqrt(haversine(to.lat - from.lat) + across)));
}
