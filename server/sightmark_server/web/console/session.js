// The token or search key that this tab has shown. It lives in session storage and travels in a header.

import { check, send } from "../common/http.js";
import { ask, field } from "./dialogs.js";

const TOKEN = "sightmark-token";
const KEY = "sightmark-key";
let signingIn = null;

export const secret = () => sessionStorage.getItem(TOKEN) ?? sessionStorage.getItem(KEY);

export const isOperator = () => sessionStorage.getItem(TOKEN) !== null;

/** Whatever keeps something that was read with the secret listens for "signout", and forgets it. */
export function signOut() {
  for (const kind of [TOKEN, KEY]) sessionStorage.removeItem(kind);
  dispatchEvent(new Event("signout"));
  dispatchEvent(new Event("session"));
}

async function isAdmitted(address, secret) {
  const response = await send("GET", address, { secret });
  return response.status !== 401 && Boolean(await check(response));
}

async function kindOf(given) {
  if (!/^[ -~]+$/.test(given)) return null; // no header can hold it
  if (await isAdmitted("./v1/token", given)) return TOKEN;
  // A server without search keys admits anything.
  const search = "./v1/cities?limit=1";
  return !(await isAdmitted(search)) && (await isAdmitted(search, given)) ? KEY : null;
}

/** Asks until the token or a search key is right. Resolves to whether the user is then the operator. */
export function signIn() {
  const attributes = { name: "given", type: "password", required: true, autocomplete: "current-password" };
  signingIn ??= ask({
    title: "Sign in",
    text: "The operator's token opens everything: “sightmark token” prints it. A search key lets you search and browse.",
    fields: [field("Token or search key", attributes)],
    verb: "Sign in",
    async submit({ given }) {
      const kind = await kindOf(given);
      if (!kind) throw new Error("That is neither this server's token nor one of its search keys.");
      if (kind === KEY && isOperator()) signOut();
      sessionStorage.setItem(kind, given);
      dispatchEvent(new Event("session"));
    },
  })
    .then((submitted) => submitted && isOperator())
    .finally(() => (signingIn = null));
  return signingIn;
}
