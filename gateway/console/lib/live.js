// Parts of a page that keep themselves up to date.

import { h, patch } from "./dom.js";
import { actions, button, failure, loading, note } from "./ui.js";

/** @import {Content} from "./dom.js" */

/** Figures must not pass for current while a request hangs. */
const slowMs = 5000;

const changes = new EventTarget();

/** Has every live region read again, after the operator changed something. */
export const refreshAll = () => changes.dispatchEvent(new Event("change"));

/**
 * Shows what `view` makes, and makes it again every so often until `signal`
 * aborts. A region has one request out at most, rests twice as long as the last
 * one took if that is longer, and asks for nothing while the tab is hidden.
 * @param {AbortSignal} signal
 * @param {number} everyMs
 * @param {(signal: AbortSignal) => Promise<Content>} view
 * @param {{look?: string, first?: Content}} [options] `first` shows until the view is ready
 */
export function live(signal, everyMs, view, { look, first } = {}) {
  const trouble = h("div", { class: "outcome" });
  const content = h("div", { class: look }, first ?? loading());
  const element = h("div", { class: "live" }, trouble, content);
  let timer = 0;
  let round = new AbortController();
  let loaded = Boolean(first);

  function stop() {
    clearTimeout(timer);
    round.abort();
  }

  async function refresh() {
    stop();
    if (signal.aborted || document.hidden) return;
    const mine = (round = new AbortController()).signal;
    const started = performance.now();
    timer = setTimeout(() => patch(trouble, note("The gateway is slow to answer; still waiting.")), slowMs);
    try {
      const fresh = await view(mine);
      if (mine.aborted) return;
      patch(content, fresh);
      patch(trouble, null);
      loaded = true;
    } catch (error) {
      if (mine.aborted) return;
      if (!loaded) patch(content, null);
      patch(trouble, failure(error, loaded ? " These figures are out of date; trying again." : " Trying again."));
    }
    clearTimeout(timer);
    timer = setTimeout(refresh, Math.max(everyMs, 2 * (performance.now() - started)));
  }

  signal.addEventListener("abort", stop);
  changes.addEventListener("change", refresh, { signal });
  document.addEventListener("visibilitychange", refresh, { signal });
  refresh();
  return { element, refresh };
}

export const pageSize = 50;

/**
 * Previous and Next, if there is more than one page. Neither is ever disabled
 * outright, which would drop the keyboard's focus.
 * @param {string} position
 * @param {(() => void) | false} previous
 * @param {(() => void) | false} next
 */
export function pager(position, previous, next) {
  /** @param {string} label @param {(() => void) | false} turn */
  const turner = (label, turn) => button(label, () => turn && turn(), { "aria-disabled": String(!turn) });
  return (previous || next) && h("footer", { class: "pager" }, note(position), actions(turner("Previous", previous), turner("Next", next)));
}

/**
 * A live region that shows one page of a listing.
 * @param {AbortSignal} signal
 * @param {number} everyMs
 * @param {(cursor: string, signal: AbortSignal) => Promise<{content: Content, next?: string, position?: string}>} view
 */
export function paged(signal, everyMs, view) {
  let cursors = [""];
  /** @param {string[]} trail */
  async function turnTo(trail) {
    cursors = trail;
    region.element.ariaBusy = "true";
    await region.refresh();
    if (cursors === trail) region.element.ariaBusy = null;
  }
  const region = live(signal, everyMs, async (signal) => {
    const trail = cursors;
    const { content, next, position = `Page ${trail.length}` } = await view(trail[trail.length - 1], signal);
    return [
      h("div", { class: "rows" }, content),
      pager(position, trail.length > 1 && (() => turnTo(trail.slice(0, -1))), !!next && (() => turnTo([...trail, next]))),
    ];
  });
  return { element: region.element, rewind: () => turnTo([""]) };
}
