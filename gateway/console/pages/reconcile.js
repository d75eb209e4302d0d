import { get } from "../lib/api.js";
import { h, replace } from "../lib/dom.js";
import { count, words } from "../lib/format.js";
import { badge, card, cardHeading, facts, field, form, heading, loading, note, submitButton, table } from "../lib/ui.js";

/** @import {Finding, Report} from "../lib/types.js" */

const mostShown = 200;

/** @param {Finding[]} findings */
const differences = (findings) => card(
  cardHeading("Differences", findings.length > mostShown && note(`The first ${mostShown}`)),
  note("The console only reports. To repair, run ", h("code", {}, "onsale reconcile --repair"), "."),
  table(findings.slice(0, mostShown), [
    { label: "Subject", cell: (f) => [f.subject, note(f.sale ?? `Partition ${f.partition}`)] },
    { label: "Check", cell: (f) => words(f.check) },
    { label: "Found", cell: (f) => count(f.found), look: "number" },
    { label: "Expected", cell: (f) => count(f.expected), look: "number" },
    { label: "Remedy", cell: (f) => f.repair ?? f.advice },
  ]));

/** @param {Report} report */
const results = (report) => [
  card(
    cardHeading(`Checked at ${new Date().toLocaleTimeString()}`, badge(report.consistent ? "consistent" : "inconsistent")),
    facts({ Sales: count(report.sales), Pools: count(report.pools), Orders: count(report.orders), Differences: count(report.differences.length) }, "figures"),
    report.notes.slice(0, mostShown).map((text) => note(text))),
  report.differences.length > 0 && differences(report.differences),
];

/** @type {import("../main.js").Page} */
export function reconcilePage({ signal }) {
  const sale = h("input", { placeholder: "All sales" });
  const output = h("div", { class: "stack", "aria-live": "polite" });
  async function check() {
    replace(output, loading());
    const report = await get("/v1/reconcile", { sale: sale.value.trim() }, signal).finally(() => replace(output));
    replace(output, results(report));
  }
  const start = form(check, field("Sale id", sale), submitButton("Run check"), "filters");
  return [
    heading("Reconcile"),
    note("Holds the stock counters against the orders, the ledger and Redis. It changes nothing, and is safe in mid-sale."),
    card(start),
    output,
  ];
}
