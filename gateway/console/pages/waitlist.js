import { get, path } from "../lib/api.js";
import { cart, time } from "../lib/format.js";
import { paged, pageSize } from "../lib/live.js";
import { badge, card, empty, table } from "../lib/ui.js";
import { orderLink } from "./orders.js";

/** @import {Paged, Waiter} from "../lib/types.js" */

/** @param {Waiter[]} entries */
const waiterTable = (entries) => table(entries, [
  { label: "Buyer", cell: (entry) => entry.buyer_id },
  { label: "State", cell: (entry) => badge(entry.state) },
  { label: "Wants", cell: (entry) => cart([entry]) },
  { label: "Joined", cell: (entry) => time(entry.joined_at) },
  { label: "Offer", cell: (entry) => entry.order_id && orderLink(entry.order_id) },
]);

/** @type {import("./sale.js").Tab} */
export function waitlistTab({ id }, { signal }) {
  const list = paged(signal, 5000, async (cursor, signal) => {
    /** @type {Paged & {entries: Waiter[]}} */
    const { entries, next_cursor: next } = await get(path`/v1/sales/${id}/waitlist`, { cursor, limit: pageSize }, signal);
    return { next, content: entries.length ? waiterTable(entries) : empty("Nobody is waiting", "Buyers who join are offered returned units, in this order.") };
  });
  return [card(list.element)];
}
