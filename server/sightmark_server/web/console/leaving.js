// Warns before a reload or a closed tab cuts work short.

let unfinished = 0;

addEventListener("beforeunload", (event) => unfinished > 0 && event.preventDefault());

/** Runs `work`, and until it ends has the browser ask before it leaves the page. */
export async function staying(work) {
  unfinished += 1;
  try {
    return await work();
  } finally {
    unfinished -= 1;
  }
}
