// The page's address: the city in the path, and all else after the #, which no server or proxy ever sees.

export const GUIDE = new URL(".", location.href);
export const cityId = decoded(location.pathname.slice(GUIDE.pathname.length));

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The fields after the #: `key`, and `list`, `landmark` and `photo`, which choose the view. */
export const fields = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function lastGoodKey(key) {
  try {
    if (key) localStorage.setItem(`key ${GUIDE}`, key);
    return localStorage.getItem(`key ${GUIDE}`);
  } catch {
    return null; // storage is switched off
  }
}

let refusedKey;

/** The link's search key, or else the last that worked: a home screen's address may hold one that was retired. */
export function searchKey() {
  const { key } = fields();
  return key && key !== refusedKey ? key : (lastGoodKey() ?? key);
}

/** Notes what the server made of a key. Returns whether there is another to try. */
export function hasOtherKey(key, response) {
  if (response.ok) lastGoodKey(key);
  if (response.status !== 401) return false;
  if (key === fields().key) refusedKey = key;
  return searchKey() !== key;
}

/** Every address carries the key, so that it works when it is shared, or added to an iPhone's home screen. */
export function addressOf(view = {}, path = location.pathname) {
  const set = Object.entries({ key: searchKey(), ...view }).filter(([, value]) => value);
  return new URL(`${path}#${new URLSearchParams(set)}`, GUIDE).href;
}
