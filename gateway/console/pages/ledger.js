import { get, path } from "../lib/api.js";
import { count, signed, time, words } from "../lib/format.js";
import { paged, pageSize } from "../lib/live.js";
import { card, empty, note, table } from "../lib/ui.js";
import { filterForm } from "./filters.js";

/** @import {LedgerLine, Paged} from "../lib/types.js" */

const kinds = ["placed", "offered", "confirmed", "revived", "cancelled", "expired", "refunded", "stocked", "repaired"];

/** @param {number} units */
const move = (units) => units !== 0 && signed(units);

/** @param {LedgerLine[]} lines */
const ledgerTable = (lines) => table(lines, [
  { label: "When", cell: (line) => time(line.at) },
  { label: "What", cell: (line) => [words(line.kind), note(line.reason)] },
  { label: "By", cell: (line) => words(line.role) },
  { label: "Stock of", cell: ({ pool }) => (pool.kind === "sku" ? pool.name : `${pool.kind} ${pool.name}`) },
  { label: "Orders", cell: (line) => line.orders > 0 && count(line.orders), look: "number" },
  { label: "Sold", cell: (line) => move(line.sold), look: "number" },
  { label: "Held", cell: (line) => move(line.held), look: "number" },
  { label: "Available", cell: (line) => move(line.available), look: "number" },
]);

/** @type {import("./sale.js").Tab} */
export function ledgerTab({ id }, { query, signal }) {
  const filters = filterForm([{ name: "sku", label: "SKU" }, { name: "kind", label: "Kind", choices: kinds }], query, () => list.rewind());
  const list = paged(signal, 10_000, async (cursor, signal) => {
    /** @type {Paged & {lines: LedgerLine[]}} */
    const { lines, next_cursor: next } = await get(path`/v1/sales/${id}/ledger`, { ...filters.values(), cursor, limit: pageSize }, signal);
    return { next, content: lines.length ? ledgerTable(lines) : empty("No entry matches", "Every move of stock appears here, newest first.") };
  });
  return [card(filters.element, list.element)];
}
