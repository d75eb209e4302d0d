// What the tabs of a sale share: its name, its state and the operator's switch.

import { call, getSale, path } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { time } from "../lib/format.js";
import { live } from "../lib/live.js";
import { actions, badge, button, heading, note } from "../lib/ui.js";

/** @import {Sale} from "../lib/types.js" */
/** @import {Page, Visit} from "../main.js" */
/** @typedef {(sale: Sale, visit: Visit) => Node[]} Tab */

const switches = {
  Pause: { done: "paused", text: "Every attempt is refused until you resume, queued ones too. Payments still confirm." },
  Resume: { done: "resumed", text: "Buyers can order again, within the sale's times." },
  Close: { done: "closed", text: "Closing is final: the sale cannot be opened again. Held orders can still be paid for." },
};

/** @param {Sale} sale @param {keyof switches} verb */
function switchButton(sale, verb) {
  const danger = verb === "Close";
  async function run() {
    await call("POST", path`/v1/sales/${sale.id}/${verb.toLowerCase()}`);
    return `Sale ${switches[verb].done}.`;
  }
  const question = { title: `${verb} ${sale.name || sale.id}?`, text: switches[verb].text, verb: `${verb} sale`, danger, run };
  // Pause and Resume share a key, so the focus stays as one becomes the other.
  return button(verb, () => ask(question), { class: danger && "danger", "data-key": String(danger) });
}

/** @param {{starts_at?: string, ends_at?: string}} sale */
export const schedule = ({ starts_at, ends_at }) => [...(starts_at ? [`from ${time(starts_at)}`] : []), ...(ends_at ? [`until ${time(ends_at)}`] : [])];

/** @param {Sale} sale */
const header = (sale) => [
  heading(sale.name || sale.id, badge(sale.state), sale.rehearsal && badge("rehearsal"), actions(
    h("a", { class: "button", href: path`#/sales/${sale.id}/edit` }, "Edit"),
    sale.state !== "closed" && [switchButton(sale, sale.state === "paused" ? "Resume" : "Pause"), switchButton(sale, "Close")])),
  note([sale.id, ...schedule(sale)].join(" · ")),
];

/** @param {Sale} sale */
function tabs(sale) {
  const parts = { Overview: "", Orders: "/orders", Ledger: "/ledger", ...(sale.waitlist && { "Wait-list": "/waitlist" }) };
  return h("nav", { class: "tabs", "aria-label": "Sale" }, Object.entries(parts).map(([label, part]) => {
    const href = path`#/sales/${sale.id}` + part;
    return h("a", { href, "aria-current": href === location.hash.split("?")[0] && "page" }, label);
  }));
}

/** @param {Tab} tab @returns {Page} */
export const salePage = (tab) => async (visit) => {
  const sale = await getSale(visit.id, visit.signal);
  const top = live(visit.signal, 2000, async (signal) => header(await getSale(sale.id, signal)), { first: header(sale) });
  return [top.element, tabs(sale), tab(sale, visit)];
};
