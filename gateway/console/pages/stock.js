// A sale's SKUs, a page at a time.

import { call, getSale, path } from "../lib/api.js";
import { stockBar } from "../lib/charts.js";
import { ask } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { paged, pageSize } from "../lib/live.js";
import { money } from "../lib/money.js";
import { button, card, cardHeading, empty, field, note, randomID, searchBox, table } from "../lib/ui.js";

/** @import {Counts, Pool, Sale, SKU} from "../lib/types.js" */

/** @type {import("../lib/ui.js").Column<Counts>[]} */
export const countColumns = [
  { label: "Sold", cell: (c) => count(c.sold), look: "number" },
  { label: "Held", cell: (c) => count(c.held), look: "number" },
  { label: "Available", cell: (c) => count(c.available), look: "number" },
];

/** Which of the sale's SKUs a page holds. @param {Sale} sale @param {number} offset */
export const range = (sale, offset) => `${count(offset + 1)}–${count(offset + sale.skus.length)} of ${count(sale.sku_count)}`;

/** @param {string} id @param {SKU} sku */
function adjust(id, sku) {
  const delta = h("input", { type: "number", required: true });
  const reason = h("input", { maxlength: 255 });
  // One key for the dialog's life, so that trying again after a lost reply adds nothing twice.
  const headers = { "Idempotency-Key": randomID() };
  async function run() {
    /** @type {Pool} */
    const pool = await call("POST", path`/v1/sales/${id}/stock`, { headers, body: { sku: sku.sku, delta: delta.valueAsNumber, reason: reason.value } });
    return `The stock of ${pool.id} is now ${count(pool.stock)}.`;
  }
  ask({
    title: `Adjust the stock of ${sku.name || sku.sku}`,
    text: sku.pool ? `This changes the pool ${sku.pool}, for every SKU that shares it.` : "Units that are held or sold cannot be taken away.",
    fields: [field("Units to add", delta, "A negative number takes units away."), field("Reason", reason, "Kept in the ledger.")],
    verb: "Adjust stock",
    run,
  });
}

/** @param {Sale} sale */
const skuTable = (sale) => table(sale.skus, [
  { label: "SKU", cell: (sku) => [h("b", {}, sku.name || sku.sku), note([sku.name && sku.sku, sku.pool && `shares ${sku.pool}`].filter(Boolean).join(" · "))] },
  { label: "Price", cell: (sku) => money(sku.price, sale.currency), look: "number" },
  { label: "Stock", cell: stockBar, look: "wide" },
  ...countColumns,
  { label: "", cell: (sku) => button("Adjust", () => adjust(sale.id, sku), { "aria-label": `Adjust ${sku.sku}` }), look: "tools" },
], (sku) => sku.sku);

/** @param {string} id @param {AbortSignal} signal */
export function stockCard(id, signal) {
  let search = "";
  const list = paged(signal, 1000, async (cursor, signal) => {
    const offset = Number(cursor);
    const sale = await getSale(id, signal, { search, offset, limit: pageSize });
    return {
      content: sale.skus.length ? skuTable(sale) : empty("No SKU matches", "The search looks in SKUs and their names."),
      next: offset + pageSize < sale.sku_count ? String(offset + pageSize) : undefined,
      position: range(sale, offset),
    };
  });
  const finder = searchBox("Search SKUs", (text) => {
    search = text;
    list.rewind();
  });
  return card(cardHeading("SKUs", finder), list.element);
}
