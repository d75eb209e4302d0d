// A sale at a glance.

import { editSale, get, getSale, path } from "../lib/api.js";
import { chart, keyed, stockBar } from "../lib/charts.js";
import { ask } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { count, duration } from "../lib/format.js";
import { live } from "../lib/live.js";
import { badge, button, card, cardHeading, facts, field, link, note } from "../lib/ui.js";
import { getPartitions, health } from "./partitions.js";
import { stockCard } from "./stock.js";

/** @import {Sale, Second, Summary} from "../lib/types.js" */

/** @param {string} id @param {AbortSignal} signal */
async function getSummary(id, signal) {
  /** @type {{sales: Summary[]}} */
  const { sales } = await get("/v1/sales", { id }, signal);
  return sales[0];
}

/** @param {Summary} sale */
const totals = (sale) => [
  cardHeading("Units", note(`${count(sale.sold + sale.held + sale.available)} in all`)),
  facts({ Sold: keyed("sold", count(sale.sold)), Held: keyed("held", count(sale.held)), Available: keyed("available", count(sale.available)) }, "figures"),
  stockBar(sale),
];

/** @param {string} id @param {number} current */
function changeRate(id, current) {
  const rate = h("input", { type: "number", required: true, min: 1, value: current });
  async function run() {
    const sale = await getSale(id);
    await editSale(sale, { waiting_room: sale.waiting_room && { ...sale.waiting_room, admit_per_minute: rate.valueAsNumber } });
    return `Admitting ${count(rate.valueAsNumber)} a minute.`;
  }
  ask({ title: "Change the admission rate", text: "It applies at once, on every gateway.", fields: field("Buyers per minute", rate), verb: "Set rate", run });
}

/** @param {Sale} sale */
function waitingRoom({ id, queue, waiting_room: room }) {
  if (!queue || !room) return [cardHeading("Waiting room"), note("This sale no longer has one.")];
  const waiting = queue.joined - queue.now_serving;
  return [
    cardHeading("Waiting room", badge(queue.admitting ? "admitting" : "not_admitting")),
    facts({ Waiting: count(waiting), Admitted: count(queue.now_serving), "Per minute": count(room.admit_per_minute) }, "figures"),
    note(waiting > 0 && queue.admitting && `The last in line waits ${duration((60 * waiting) / room.admit_per_minute)} · `,
      button("Change rate", () => changeRate(id, room.admit_per_minute), { class: "link" })),
  ];
}

/** @param {string} id */
function backlog(id) {
  /** A sale never moves to another. @type {number | undefined} */
  let number;
  /** @param {AbortSignal} signal */
  return async (signal) => {
    number ??= (await getSummary(id, signal)).partition;
    const partition = (await getPartitions(signal))[number];
    const figures = { Envelopes: count(partition.backlog), Oldest: duration(partition.backlog_age_seconds) };
    return [
      cardHeading("Backlog", health(partition)),
      partition.error ? note(partition.error) : facts(figures, "figures"),
      note(link("#/partitions", `Partition ${number}`)),
    ];
  };
}

/** @param {string} title @param {Second[]} seconds @param {string[]} results @param {string} nothing */
function rateCard(title, seconds, results, nothing) {
  // A replay repeats an order that was counted before.
  const counted = results.filter((result) => result !== "replayed");
  const latest = counted.reduce((sum, result) => sum + (seconds.at(-1)?.results?.[result] ?? 0), 0);
  return card(cardHeading(title, h("b", { class: "rate" }, count(latest))), chart(seconds, results, nothing));
}

/** @param {string} id @param {AbortSignal} signal */
async function activity(id, signal) {
  /** @type {{seconds: Second[]}} */
  const { seconds } = await get(path`/v1/sales/${id}/activity`, {}, signal);
  const successes = ["ordered", "replayed"];
  const refusals = [...new Set(seconds.flatMap((second) => Object.keys(second.results ?? {})))].filter((result) => !successes.includes(result));
  return [
    rateCard("Orders per second", seconds, successes, "No orders in the last two minutes"),
    rateCard("Refusals per second", seconds, refusals.sort(), "No refusals in the last two minutes"),
  ];
}

/** @type {import("./sale.js").Tab} */
export function overviewTab({ id, waiting_room }, { signal }) {
  return [
    h("div", { class: "tiles" },
      card(live(signal, 1000, async (signal) => totals(await getSummary(id, signal))).element),
      waiting_room && card(live(signal, 2000, async (signal) => waitingRoom(await getSale(id, signal))).element),
      card(live(signal, 2000, backlog(id)).element)),
    live(signal, 1000, (signal) => activity(id, signal), { look: "charts" }).element,
    stockCard(id, signal),
  ];
}
