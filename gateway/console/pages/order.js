// Finding one order, and its story.

import { get, getSale, path, queryString } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { cart, count, time, words } from "../lib/format.js";
import { live } from "../lib/live.js";
import { money } from "../lib/money.js";
import { badge, card, cardHeading, facts, field, form, heading, link, submitButton, table } from "../lib/ui.js";

/** @import {Change, Order} from "../lib/types.js" */
/** @import {Page, Visit} from "../main.js" */

/** @param {string} id @param {AbortSignal} signal @returns {Promise<Order>} */
const getOrder = (id, signal) => get(path`/v1/orders/${id}`, {}, signal);

/** @param {string} sale @param {Record<string, string>} filters */
const listing = (sale, filters) => path`#/sales/${sale}/orders` + queryString(filters);

/** @type {Page} */
export function findOrderPage({ signal }) {
  const id = h("input", { required: true, spellcheck: "false" });
  async function byID() {
    location.hash = path`#/orders/${(await getOrder(id.value.trim(), signal)).id}`;
  }
  const [sale, buyer, reference] = [h("input", { required: true }), h("input"), h("input")];
  async function bySale() {
    const found = await getSale(sale.value.trim(), signal);
    location.hash = listing(found.id, { buyer_id: buyer.value, payment_reference: reference.value });
  }
  return [
    heading("Find an order"),
    h("div", { class: "columns" },
      card(cardHeading("By its id"), form(byID, field("Order id", id), submitButton("Open order"))),
      card(cardHeading("By buyer or payment"),
        form(bySale, [field("Sale id", sale), field("Buyer", buyer), field("Payment reference", reference)], submitButton("Search")))),
  ];
}

/** @param {Order} order */
const details = (order) => card(cardHeading("Details", badge(order.status)), facts({
  Sale: link(path`#/sales/${order.sale}`, order.sale),
  Buyer: link(listing(order.sale, { buyer_id: order.buyer_id }), order.buyer_id),
  Total: money(order.total, order.currency),
  Placed: time(order.created_at),
  "Held until": order.status === "held" && time(order.expires_at),
  "Payment reference": order.payment_reference,
  Phase: order.phase,
  Metadata: order.metadata && h("code", {}, JSON.stringify(order.metadata)),
}));

/** @param {Order} order */
const items = (order) => card(cardHeading("Items"), table(order.items, [
  { label: "SKU", cell: (line) => line.sku },
  { label: "Quantity", cell: (line) => count(line.quantity), look: "number" },
  { label: "Refunded", cell: (line) => count(line.refunded_quantity), look: "number" },
  { label: "Unit price", cell: (line) => money(line.unit_price, order.currency), look: "number" },
]));

/** @param {Change[]} changes */
const story = (changes) => card(cardHeading("History"), table(changes, [
  { label: "When", cell: (change) => time(change.at) },
  { label: "Action", cell: (change) => `${words(change.action)} ${cart(change.items ?? [])}` },
  { label: "By", cell: (change) => words(change.role) },
  { label: "Status after", cell: (change) => badge(change.status) },
  { label: "Reason", cell: (change) => change.reason },
]));

/** @param {Visit} visit */
export async function orderPage({ id, signal }) {
  /** @param {AbortSignal} signal */
  async function view(signal) {
    /** @type {[Order, {changes: Change[]}]} */
    const [order, { changes }] = await Promise.all([getOrder(id, signal), get(path`/v1/orders/${id}/history`, {}, signal)]);
    return [details(order), items(order), story(changes)];
  }
  return [heading(`Order ${id}`), live(signal, 5000, view, { look: "stack", first: await view(signal) }).element];
}
