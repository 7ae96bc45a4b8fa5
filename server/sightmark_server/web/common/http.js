// Requests to the API. A key or token travels in a header, never in an address or a cookie, so no log can hold it.

/** A path with every value percent-encoded: path`/v1/cities/${id}`. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** The response, whatever its status. The address is relative to the page, which may lie under a sub-path. */
export async function send(method, address, { query = {}, json, body, secret, language, signal }) {
  const url = new URL(address, location.href);
  for (const [name, value] of Object.entries(query)) {
    if (value != null && value !== "") url.searchParams.set(name, value);
  }
  const headers = {};
  if (json || body) headers["Content-Type"] = json ? "application/json" : "application/octet-stream";
  if (secret) headers.Authorization = `Bearer ${secret}`;
  if (language) headers["Accept-Language"] = language;
  try {
    return await fetch(url, { method, headers, signal, body: json ? JSON.stringify(json) : body });
  } catch {
    throw new Error("The server cannot be reached.");
  }
}

/** The response if it is a success. Otherwise throws an error with the server's message, `code` and `status`. */
export async function check(response) {
  if (response.ok) return response;
  const failure = await response.json().catch(() => null); // a proxy's own errors are not JSON
  const { code, message = `the server answered ${response.status}` } = failure?.error ?? {};
  throw Object.assign(new Error(message[0].toUpperCase() + message.slice(1)), { code, status: response.status });
}
