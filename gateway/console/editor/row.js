import { fromText, toText } from "./fields.js";

/** @import {Field, Values} from "./fields.js" */
/** @typedef {{what: string, was: string, now: string, yours?: string}} Difference `yours` is set where both sides changed it. */

/** Some fields as the server has them, and what the operator has typed over them. */
export class Row {
  /** By field name. @type {Map<string, string>} */
  typed = new Map();
  removed = false;

  /**
   * @param {Field[]} fields
   * @param {() => string} currency
   * @param {Values} [saved] left out for a new row
   */
  constructor(fields, currency, saved) {
    this.fields = fields;
    this.currency = currency;
    this.saved = saved;
  }

  get id() {
    return this.text(this.fields[0]);
  }

  get changed() {
    return !this.saved !== this.removed || this.typed.size > 0;
  }

  /** @param {Field} field */
  savedText(field) {
    return toText(field, this.saved?.[field.name], this.currency());
  }

  /** @param {Field} field */
  text(field) {
    return this.typed.get(field.name) ?? this.savedText(field);
  }

  /** @param {Field} field @param {string} text */
  type(field, text) {
    if (text === this.savedText(field)) this.typed.delete(field.name);
    else this.typed.set(field.name, text);
  }

  /** Untouched fields keep their exact value, whatever an input would round it to. @returns {Values} */
  values() {
    return Object.fromEntries(this.fields.map((field) => {
      const typed = this.typed.get(field.name);
      return [field.name, typed === undefined ? this.saved?.[field.name] : fromText(field, typed, this.currency())];
    }));
  }

  /**
   * Slides newer values in under what was typed, and lists those that differ.
   * @param {Values} theirs
   * @param {string} prefix names the row in the list
   * @returns {Difference[]}
   */
  rebase(theirs, prefix) {
    const differences = this.fields.filter((field) => theirs[field.name] !== this.saved?.[field.name]).map((field) => ({
      what: prefix + field.label,
      was: this.savedText(field),
      now: toText(field, theirs[field.name], this.currency()),
      yours: this.removed ? "removed" : this.typed.get(field.name),
    }));
    this.saved = theirs;
    return differences;
  }
}
