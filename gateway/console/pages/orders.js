import { get, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { cart, time } from "../lib/format.js";
import { paged, pageSize } from "../lib/live.js";
import { money } from "../lib/money.js";
import { badge, card, empty, link, table } from "../lib/ui.js";
import { filterForm } from "./filters.js";

/** @import {Order, Paged} from "../lib/types.js" */

/** Ids begin alike within a sale, so a link shows the end of one. @param {string} id */
export const orderLink = (id) => link(path`#/orders/${id}`, h("code", {}, `…${id.slice(-12)}`));

/** @param {Order[]} orders */
const orderTable = (orders) => table(orders, [
  { label: "Order", cell: (order) => orderLink(order.id) },
  { label: "Buyer", cell: (order) => order.buyer_id },
  { label: "Status", cell: (order) => badge(order.status) },
  { label: "Items", cell: (order) => cart(order.items) },
  { label: "Placed", cell: (order) => time(order.created_at) },
  { label: "Total", cell: (order) => money(order.total, order.currency), look: "number" },
], (order) => order.id);

/** @type {import("./sale.js").Tab} */
export function ordersTab({ id }, { query, signal }) {
  const filters = filterForm([
    { name: "buyer_id", label: "Buyer" },
    { name: "payment_reference", label: "Payment reference" },
    { name: "sku", label: "SKU" },
    { name: "status", label: "Status", choices: ["held", "confirmed", "cancelled", "expired", "refunded"] },
    { name: "created_after", label: "Placed after", type: "datetime-local" },
  ], query, () => list.rewind());
  const list = paged(signal, 10_000, async (cursor, signal) => {
    /** @type {Paged & {orders: Order[]}} */
    const { orders, next_cursor: next } = await get(path`/v1/sales/${id}/orders`, { ...filters.values(), cursor, limit: pageSize }, signal);
    const none = Object.keys(filters.values()).length
      ? empty("No order matches", "Filters match whole values, in the same case.")
      : empty("No orders yet", "They appear here, oldest first.");
    return { next, content: orders.length ? orderTable(orders) : none };
  });
  return [card(filters.element, list.element)];
}
