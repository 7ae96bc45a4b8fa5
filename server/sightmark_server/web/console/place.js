// Keeps the user's place: the scroll position, in each entry of the history, and the focus.

const RESTING_MS = 200; // Safari allows only a few changes of the history in a second
let resting;

function noteScroll() {
  // A page that is about to be replaced no longer belongs to the entry.
  if (!document.querySelector("main").ariaBusy) history.replaceState({ scrollY }, "");
}

history.scrollRestoration = "manual"; // the browser would try before the content is there
addEventListener("click", ({ isTrusted }) => isTrusted && noteScroll(), { capture: true });
addEventListener("scroll", () => {
  clearTimeout(resting);
  resting = setTimeout(noteScroll, RESTING_MS);
});

export const restoreScroll = () => scrollTo(0, history.state?.scrollY ?? 0);

const identity = (control) => `${control.tagName} ${control.id || control.ariaLabel || control.textContent}`;

/** Lets `replace` fill `parent` anew, and gives the focus to the control that stands for the one that had it. */
export function replaceInPlace(parent, replace) {
  const [focused, top] = [document.activeElement, scrollY];
  const wasWithin = parent.contains(focused) && focused !== parent;
  replace();
  scrollTo(0, top);
  if (!wasWithin) return;
  const twin = [...parent.querySelectorAll(focused.tagName)].find((each) => identity(each) === identity(focused));
  (twin ?? parent).focus({ preventScroll: true });
  if (twin?.type === "search") twin.setSelectionRange(focused.selectionStart, focused.selectionEnd);
}
