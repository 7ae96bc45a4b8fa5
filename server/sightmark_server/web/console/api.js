// Talks to the server. The token lives in this tab's session storage and travels in a header, never in a cookie.

import * as http from "../common/http.js";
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
      await http.check(right);
      keepToken(token);
    },
  }).finally(() => (signingIn = null));
  return signingIn;
}

const send = (method, path, options, secret = sessionStorage.getItem(TOKEN)) =>
  http.send(method, `.${path}`, { ...options, secret, language: "*" }); // the default text, whatever the browser reads

async function request(method, path, options) {
  let response = await send(method, path, options);
  if (response.status === 401) {
    signOut();
    if (!(await signIn())) throw new Error("Sign in to do this.");
    response = await send(method, path, options);
  }
  return http.check(response);
}

/** The response's JSON, or null if it has no body. Options: query, and json or body. */
export async function call(method, path, options = {}) {
  const response = await request(method, path, options);
  return response.status === 204 ? null : response.json();
}

export const get = (path, query) => call("GET", path, { query });

export const getBlob = async (path, query) => (await request("GET", path, { query })).blob();
