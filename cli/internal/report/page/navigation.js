/**
 * The address names what is shown. The rest of the view is kept with its entry in the browser's history.
 * @typedef {{filter: string, focus: string, scroll: number, line?: string, sheet: boolean}} View
 */

/** Set while a view is put back, so that its steps are not taken for the reader's. */
let restoring = false;

/** @returns {View} */
function currentView() {
  return {
    filter: explorer.input.value,
    focus: document.activeElement?.closest("[id]")?.id ?? "",
    scroll: scrollY,
    line: explorer.source.address,
    sheet: byId("why").classList.contains("asked"),
  };
}

function remember() {
  const view = currentView();
  const changed = JSON.stringify(view) !== JSON.stringify(history.state);
  if (changed && !restoring) history.replaceState(view, "");
}

/** Adds what is now shown to the history. @param {string | undefined} address */
function visit(address) {
  notify("");
  if (address === location.hash) remember();
  else history.pushState(currentView(), "", address);
}

/** Makes the address follow the source. Walking by keys is one step of the history. @param {MouseEvent | KeyboardEvent} event */
function follow(event) {
  if (event instanceof MouseEvent || placeOf(location.hash).kind !== "file") {
    visit(explorer.source.address);
  } else if (!event.repeat) {
    replaceAddress();
  } else {
    // Browsers limit how often the address may change, so a held key waits for its release.
    addEventListener("keyup", replaceAddress, { once: true });
  }
}

function replaceAddress() {
  notify("");
  history.replaceState(currentView(), "", explorer.source.address);
}

/** @param {string} text */
function notify(text) {
  byId("notice").textContent = text;
  byId("notice").hidden = text === "";
}

/** Shows what the address names: after a load, a link, Back or Forward. */
function restore() {
  restoring = true;
  const place = placeOf(location.hash);
  /** @type {View | null} */
  const view = history.state;
  const line = view ? view.line : explorer.source.address;
  picture.close();
  unmarkSessions();
  notify("");
  explorer.filter(view?.filter ?? filterFor(place));

  let target = document.body;
  if (place.kind === "file") {
    notify(explorer.show(place));
    target = byId("files");
  } else {
    const behind = placeOf(line ?? "");
    if (behind.kind === "file" && location.hash !== "") explorer.show(behind);
    else explorer.open(report.files[0]);
    if (place.kind === "session") target = showInSession(place.index, place.entry, line);
    else if (place.id) target = byId(place.id);
  }

  target.scrollIntoView({ block: place.kind === "session" ? "center" : "start" });
  if (place.kind === "file" && (view?.sheet ?? true)) summonWhy();
  // The height of the page depends on which sessions are open, so only the top of it can be trusted.
  if (view && place.kind === "section" && place.id === "") scrollTo(0, view.scroll);
  const usualFocus = place.kind === "file" ? byId("source") : target;
  (document.getElementById(view?.focus ?? "") ?? usualFocus).focus({ preventScroll: true });
  restoring = false;
  remember();
}

/** A link keeps the filter, unless that hides its file. @param {SectionPlace | SessionPlace | FilePlace} place */
function filterFor(place) {
  const hidden = place.kind === "file" && !explorer.listed.some((file) => file === place.file);
  return hidden ? "" : explorer.input.value;
}

function startNavigation() {
  history.scrollRestoration = "manual";
  addEventListener("popstate", restore);
  // While the page loads, the browser moves the focus for the address by itself.
  addEventListener("load", () => {
    restore();
    addEventListener("focusin", remember);
    // The view is kept before a click changes it.
    addEventListener("click", remember, { capture: true });
  });
}
