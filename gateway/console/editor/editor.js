// The page that creates or edits a sale.

import { getSale, hasCode, path } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { h, replace } from "../lib/dom.js";
import { announce, button, cardHeading, form, heading, note, submitButton, table } from "../lib/ui.js";
import { Draft } from "./draft.js";
import { groups } from "./fields.js";
import { groupCard } from "./inputs.js";
import { phasesCard, stockCards } from "./lists.js";

/** @import {Difference} from "./row.js" */

/** Unsaved edits outlive a visit to another page. By sale id; "" is the new sale. @type {Map<string, Draft>} */
const drafts = new Map();

addEventListener("beforeunload", (event) => {
  if ([...drafts.values()].some((draft) => draft.touched)) event.preventDefault();
});

/** @param {Difference[]} differences */
const conflict = (differences) => h("section", { class: "card conflict", role: "alert", tabindex: -1 },
  cardHeading("Not saved: someone else changed this sale"),
  note("The form now has their changes, with yours on top. Check it, then save again."),
  differences.length === 0 ? note("Nothing in this form differs.") : table(differences, [
    { label: "Field", cell: (d) => d.what },
    { label: "Was", cell: (d) => d.was || "—" },
    { label: "Theirs", cell: (d) => d.now || "—" },
    { label: "Saving will", cell: (d) => (d.yours === undefined ? "Keep theirs" : h("b", {}, `Use yours: ${d.yours || "—"}`)) },
  ]));

/** @param {import("../main.js").Visit} visit */
export async function editor({ id, signal }) {
  const kept = drafts.get(id);
  const draft = kept?.touched ? kept : new Draft(id ? await getSale(id, signal) : undefined);
  drafts.set(id, draft);
  const cards = h("div", { class: "stack" });

  /** @param {HTMLElement} [notice] */
  async function draw(notice) {
    const stock = await stockCards(draft, signal);
    const [basics, ...rules] = groups.map((group) => groupCard(draft, group));
    replace(cards, notice, basics, stock.cards, rules, phasesCard(draft));
    cards.querySelector("[name=currency]")?.addEventListener("input", stock.redrawPrices);
    notice?.focus();
  }

  /** @param {string} saleID */
  function leaveFor(saleID) {
    drafts.delete(id);
    location.hash = saleID ? path`#/sales/${saleID}` : "#/sales";
  }

  async function save() {
    try {
      await draft.save();
    } catch (error) {
      if (!hasCode(error, "version_conflict")) throw error;
      return draw(conflict(await draft.rebase()));
    }
    announce(id ? "Sale saved." : "Sale created.");
    leaveFor(draft.terms.id);
  }

  function discard() {
    if (!draft.touched) return leaveFor(id);
    async function run() {
      leaveFor(id);
      return "Changes discarded.";
    }
    ask({ title: "Discard your changes?", text: "What you typed in this form will be lost.", verb: "Discard changes", danger: true, run });
  }

  await draw();
  const element = form(save, cards, [button("Discard", discard), submitButton(id ? "Save changes" : "Create sale")], "editor");
  return [
    heading(draft.sale ? `Edit ${draft.sale.name || id}` : "New sale"),
    draft === kept && note("Your unsaved changes from earlier are still here."),
    element,
  ];
}
