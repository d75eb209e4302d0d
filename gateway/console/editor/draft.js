// An edit in progress. It holds only the SKUs that the operator has paged through.

import { call, editSale, getSale, hasCode, path, Problem } from "../lib/api.js";
import { flatten, nest, phaseFields, poolFields, skuFields, termFields } from "./fields.js";
import { Row } from "./row.js";

/** @import {Phase, Sale} from "../lib/types.js" */
/** @import {Field, Values} from "./fields.js" */
/** @import {Difference} from "./row.js" */

/** This many of the longest SKUs fit in one URL. */
const skusPerRequest = 20;

/** @param {Row[]} rows @param {string} id */
const savedRow = (rows, id) => rows.find((row) => row.saved && row.id === id);

/** @param {Row[]} rows */
const changed = (rows) => rows.filter((row) => row.changed && !row.removed);

export class Draft {
  /** @type {Row[]} */ pools = [];
  /** @type {Row[]} */ skus = [];

  /** @param {Sale} [sale] left out for a new one */
  constructor(sale) {
    this.sale = sale;
    this.terms = new Row(termFields, () => "", sale ? flatten(sale) : { currency: "USD", hold_seconds: 600 });
    this.phases = (sale?.phases ?? []).map((phase) => this.row(phaseFields, phase));
    if (!sale) this.skus.push(this.row(skuFields));
  }

  currency = () => String(this.terms.values().currency ?? "").toUpperCase();

  get touched() {
    return [this.terms, ...this.phases, ...this.pools, ...this.skus].some((row) => (row.saved && row.removed) || row.typed.size > 0);
  }

  /** @param {Field[]} fields @param {Values} [saved] @returns {Row} */
  row(fields, saved) {
    return new Row(fields, this.currency, saved);
  }

  /** Takes in a page of SKUs and their pools, and returns the SKUs' rows. @param {Sale} page */
  take(page) {
    /** @param {Row[]} rows @param {Field[]} fields @param {string} id @param {Values} saved */
    const rowFor = (rows, fields, id, saved) => savedRow(rows, id) ?? rows[rows.push(this.row(fields, saved)) - 1];
    for (const pool of page.pools ?? []) rowFor(this.pools, poolFields, pool.id, pool);
    return page.skus.map((sku) => rowFor(this.skus, skuFields, sku.sku, sku));
  }

  async save() {
    const lists = { phases: this.phases.filter((row) => !row.removed), pools: changed(this.pools), skus: changed(this.skus) };
    const rows = Object.entries(lists).map(([name, rows]) => [name, rows.map((row) => row.values())]);
    const body = { ...nest(this.terms.values()), ...Object.fromEntries(rows) };
    try {
      if (!this.sale) return await call("PUT", path`/v1/sales/${this.terms.id}`, { body });
      for (const row of lists.skus) if (!row.saved) await refuseExisting(this.sale, row.id);
      await editSale(this.sale, body);
    } catch (error) {
      if (hasCode(error, "version_required")) throw new Problem("exists", `There is already a sale with the id ${this.terms.id}.`);
      // The gateway counts rows as they were sent, which is not as they are shown.
      for (const [name, rows] of Object.entries(lists)) {
        const at = new RegExp(`^${name}\\[(\\d+)\\]\\.`);
        if (error instanceof Problem) error.message = error.message.replace(at, (_, i) => `${rows[i].fields[0].label} ${rows[i].id}, `);
      }
      throw error;
    }
  }

  /** Moves the draft onto the sale's latest version, and lists what others changed. */
  async rebase() {
    // The version is read first, so that it is never newer than the rows.
    const sale = await getSale(this.terms.id);
    const known = this.skus.filter((row) => row.saved).map((row) => row.id);
    const pages = [sale];
    while (known.length) pages.push(await getSale(sale.id, undefined, { sku: known.splice(0, skusPerRequest) }));

    const differences = [...this.terms.rebase(flatten(sale), ""), ...this.#rebasePhases(sale.phases ?? [])];
    for (const { pools = [], skus } of pages) {
      for (const pool of pools) differences.push(...(savedRow(this.pools, pool.id)?.rebase(pool, `Pool ${pool.id}: `) ?? []));
      for (const sku of skus) differences.push(...(savedRow(this.skus, sku.sku)?.rebase(sku, `SKU ${sku.sku}: `) ?? []));
    }
    if (this.sale && this.sale.sku_count !== sale.sku_count) {
      differences.push({ what: "Number of SKUs", was: String(this.sale.sku_count), now: String(sale.sku_count) });
    }
    this.sale = sale;
    return differences;
  }

  /** Unlike SKUs, phases are sent whole and can disappear. @param {Phase[]} theirs */
  #rebasePhases(theirs) {
    /** @type {Difference[]} */
    const differences = [];
    const rows = theirs.map((phase) => {
      const mine = this.phases.find((row) => row.id === phase.id);
      differences.push(...(mine?.rebase(phase, `Phase ${phase.id}: `) ?? [{ what: `Phase ${phase.id}`, was: "", now: "added" }]));
      return mine ?? this.row(phaseFields, phase);
    });
    for (const row of this.phases.filter((row) => !rows.includes(row) && !row.removed)) {
      if (row.saved) differences.push({ what: `Phase ${row.id}`, was: "", now: "removed", yours: row.changed ? "edited" : undefined });
      if (row.changed) rows.push(row);
    }
    this.phases = rows;
    return differences;
  }
}

/** A new row would silently replace a SKU of the same name on another page. @param {Sale} sale @param {string} sku */
async function refuseExisting(sale, sku) {
  try {
    await getSale(sale.id, undefined, { sku });
  } catch (error) {
    if (hasCode(error, "unknown_sku")) return;
    throw error;
  }
  throw new Problem("exists", `The sale already has the SKU ${sku}. Remove the new row, and search for the SKU to change it.`);
}
