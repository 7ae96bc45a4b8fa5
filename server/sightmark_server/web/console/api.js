// Talks to the server. The token lives in this tab's session storage and travels in a header, never in a cookie.

import { ask, field } from "./dialogs.js";

const TOKEN = "sightmark-token";
let signingIn = null;

export const isSignedIn = () => sessionStorage.getItem(TOKEN) !== null;

function keepToken(token) {
  if (token === null) sessionStorage.removeItem(TOKEN);
  else sessionStorage.setItem(TOKEN, token);
  dispatchEvent(new Event("session"));
}

export const signOut = () => keepToken(null);

/** Asks for the token until it is right. Resolves to false if the user gives up. */
export function signIn() {
  signingIn ??= ask({
    title: "Sign in",
    text: "This needs the operator's token. It is in the file that the server names when it starts.",
    fields: [field("Token", { name: "token", type: "password", required: true, autocomplete: "current-password" })],
    verb: "Sign in",
    async submit({ token }) {
      const right = /^[ -~]+$/.test(token) && (await send("GET", "/v1/token", {}, token));
      if (!right || right.status === 401) throw new Error("That is not this server's token.");
      await check(right);
      keepToken(token);
    },
  }).finally(() => (signingIn = null));
  return signingIn;
}

async function send(method, path, { query = {}, json, body }, token = sessionStorage.getItem(TOKEN)) {
  const url = new URL(`.${path}`, location.href);
  for (const [name, value] of Object.entries(query)) {
    if (value != null && value !== "") url.searchParams.set(name, value);
  }
  const headers = { "Content-Type": json ? "application/json" : "application/octet-stream" };
  if (token) headers.Authorization = `Bearer ${token}`;
  try {
    return await fetch(url, { method, headers, body: json ? JSON.stringify(json) : body });
  } catch {
    throw new Error("The server cannot be reached.");
  }
}

async function check(response) {
  if (response.ok) return response;
  const failure = await response.json().catch(() => null); // a proxy's own errors are not JSON
  const message = failure?.error?.message ?? `the server answered ${response.status}`;
  throw new Error(message[0].toUpperCase() + message.slice(1), { cause: response.status });
}

async function request(method, path, options) {
  let response = await send(method, path, options);
  if (response.status === 401) {
    signOut();
    if (!(await signIn())) throw new Error("Sign in to do this.");
    response = await send(method, path, options);
  }
  return check(response);
}

/** The response's JSON, or null if it has no body. Options: query, and json or body. */
export async function call(method, path, options = {}) {
  const response = await request(method, path, options);
  return response.status === 204 ? null : response.json();
}

export const get = (path, query) => call("GET", path, { query });

export const getBlob = async (path, query) => (await request("GET", path, { query })).blob();
