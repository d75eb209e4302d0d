// The phases, pools and SKUs of a draft.

import { getSale } from "../lib/api.js";
import { h, patch } from "../lib/dom.js";
import { pager, pageSize } from "../lib/live.js";
import { card, cardHeading, failure, note, searchBox } from "../lib/ui.js";
import { range } from "../pages/stock.js";
import { phaseFields, poolFields, skuFields } from "./fields.js";
import { rowTable } from "./inputs.js";

/** @import {Draft} from "./draft.js" */
/** @import {Row} from "./row.js" */

/** @param {Draft} draft */
export function phasesCard(draft) {
  const add = () => draft.phases.push(draft.row(phaseFields));
  const phases = rowTable({ fields: phaseFields, rows: () => draft.phases, add, noun: "phase", removable: true });
  return card(cardHeading("Phases"), note("Optional: a presale and a general sale that share the stock."), phases.element);
}

/** SKUs come a page at a time, and edited ones stay in sight. @param {Draft} draft @param {AbortSignal} signal */
export async function stockCards(draft, signal) {
  /** @type {Row[]} */
  let page = [];
  let latest = new AbortController();
  const footer = h("div", { class: "outcome" });
  const pools = rowTable({ fields: poolFields, rows: () => draft.pools, add: () => draft.pools.push(draft.row(poolFields)), noun: "pool" });
  const skus = rowTable({
    fields: skuFields,
    rows: () => [...page, ...draft.skus.filter((row) => row.changed && !page.includes(row))],
    add: () => draft.skus.push(draft.row(skuFields)),
    noun: "SKU",
  });

  /** @param {string} search @param {number} offset */
  async function turnTo(search, offset) {
    latest.abort();
    const mine = (latest = new AbortController()).signal;
    try {
      const sale = await getSale(draft.terms.id, AbortSignal.any([signal, mine]), { search, offset, limit: pageSize });
      page = draft.take(sale);
      skus.draw();
      pools.draw();
      const previous = offset > 0 && (() => turnTo(search, offset - pageSize));
      const next = offset + pageSize < sale.sku_count && (() => turnTo(search, offset + pageSize));
      patch(footer, page.length ? pager(range(sale, offset), previous, next) : note("No SKU matches."));
    } catch (error) {
      if (!mine.aborted) patch(footer, failure(error));
    }
  }
  if (draft.sale) await turnTo("", 0);

  const cards = [
    card(cardHeading("SKUs", draft.sale && searchBox("Search SKUs", (text) => turnTo(text, 0))),
      note("Each has stock of its own or draws on a pool. Stock is the total ever offered, sold units included."), skus.element, footer),
    card(cardHeading("Pools"), note("Optional: stock that several SKUs share, such as a floor for adult and child tickets."), pools.element),
  ];
  return { cards, redrawPrices: skus.draw };
}
