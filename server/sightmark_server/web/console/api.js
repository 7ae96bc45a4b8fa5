// Talks to the server.

import * as http from "../common/http.js";
import { isOperator, secret, signIn, signOut } from "./session.js";

const send = (method, path, options) => http.send(method, `.${path}`, { ...options, secret: secret(), language: "*" }); // the default text, whatever the browser reads

/** If the token has been replaced, it is asked for on the spot, so that nothing typed is lost. */
async function request(method, path, options) {
  let response = await send(method, path, options);
  if (response.status === 401 && isOperator()) {
    if (await signIn()) response = await send(method, path, options);
    else if (isOperator()) signOut();
  }
  return http.check(response);
}

/** The response's JSON, or null if it has no body. Options: query, signal, and json or body. */
export async function call(method, path, options = {}) {
  const response = await request(method, path, options);
  return response.status === 204 ? null : response.json();
}

export const get = (path, query) => call("GET", path, { query });

export const getBlob = async (path, query) => (await request("GET", path, { query })).blob();

const LARGEST_PAGE = 1000;

/** Up to `count` of the items that a listing has under `key`, and the cursor after them. */
export async function getItems({ from, key, query }, count = Infinity, after = null) {
  const items = [];
  do {
    const page = await get(from, { ...query, after, limit: Math.min(count - items.length, LARGEST_PAGE) });
    items.push(...page[key]);
    after = page.next;
  } while (after !== null && items.length < count);
  return { items, after };
}
