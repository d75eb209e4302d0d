import { get, path } from "../lib/api.js";
import { stockBar } from "../lib/charts.js";
import { h } from "../lib/dom.js";
import { paged, pageSize } from "../lib/live.js";
import { badge, card, empty, heading, link, note, table } from "../lib/ui.js";
import { schedule } from "./sale.js";
import { countColumns } from "./stock.js";

/** @import {Paged, Summary} from "../lib/types.js" */

/** @param {Summary[]} sales */
const salesTable = (sales) => table(sales, [
  { label: "Sale", cell: (sale) => [link(path`#/sales/${sale.id}`, h("b", {}, sale.name || sale.id)), note([sale.id, ...schedule(sale)].join(" · "))] },
  { label: "State", cell: (sale) => badge(sale.state) },
  { label: "Stock", cell: stockBar, look: "wide" },
  ...countColumns,
], (sale) => sale.id);

/** @type {import("../main.js").Page} */
export function salesPage({ signal }) {
  const list = paged(signal, 3000, async (cursor, signal) => {
    /** @type {Paged & {sales: Summary[]}} */
    const { sales, next_cursor: next } = await get("/v1/sales", { cursor, limit: pageSize }, signal);
    return { next, content: sales.length ? salesTable(sales) : empty("No sales yet", "Create one here, or with ", h("code", {}, "onsale sale apply FILE"), ".") };
  });
  return [heading("Sales", h("a", { class: "button primary", href: "#/new" }, "New sale")), card(list.element)];
}
