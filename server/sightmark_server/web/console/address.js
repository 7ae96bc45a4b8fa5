// The address holds what a view needs to be drawn again: #/cities/oxford/photos?q=gate&shown=96.
// So a change, a reload and the Back button all do the same thing: they read the server afresh, and keep the place.

import { path } from "../common/http.js";

/** The part that picks the view. */
export const route = () => location.hash.slice(1).split("?")[0] || "/";

const parameters = () => new URLSearchParams(location.hash.match(/\?.*/)?.[0]);

/** The present view's part after the "?". Once the user has moved on, setting it does nothing. */
export function viewState() {
  const own = route();
  return {
    get: (name) => parameters().get(name) ?? "",
    set(values) {
      if (route() !== own) return;
      const all = Object.entries({ ...Object.fromEntries(parameters()), ...values });
      const query = String(new URLSearchParams(all.filter(([, value]) => value)));
      history.replaceState(history.state, "", `#${own}${query && "?"}${query}`);
    },
  };
}

/** Draws the current view again, from the server's present state. */
export const refresh = () => dispatchEvent(new Event("refresh"));

export const cityAddress = (city) => path`#/cities/${city}`;

export const landmarkAddress = (city, landmark) => path`#/cities/${city}/landmarks/${landmark}`;

export const searchAddress = (city) => path`#/?city=${city}`;
