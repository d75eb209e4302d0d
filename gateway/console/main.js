// The frame around every page, and which page goes with which address.

import { editor } from "./editor/editor.js";
import { call, session } from "./lib/api.js";
import { h, replace } from "./lib/dom.js";
import { announce, button, card, empty, failure, heading, link, loading, toasts } from "./lib/ui.js";
import { ledgerTab } from "./pages/ledger.js";
import { findOrderPage, orderPage } from "./pages/order.js";
import { ordersTab } from "./pages/orders.js";
import { overviewTab } from "./pages/overview.js";
import { partitionsPage } from "./pages/partitions.js";
import { reconcilePage } from "./pages/reconcile.js";
import { salePage } from "./pages/sale.js";
import { salesPage } from "./pages/sales.js";
import { signIn, signInByLink } from "./pages/signin.js";
import { waitlistTab } from "./pages/waitlist.js";
import { deliveriesPage, webhooksPage } from "./pages/webhooks.js";

/** @import {Content} from "./lib/dom.js" */
/** @typedef {{id: string, query: URLSearchParams, signal: AbortSignal}} Visit `signal` aborts when the operator leaves. */
/** @typedef {(visit: Visit) => Content | Promise<Content>} Page */

/** An address is #/SECTION/ID/PART. @type {Record<string, Page>} */
const pages = {
  "/sales": salesPage,
  "/new": editor,
  "/sales/:id": salePage(overviewTab),
  "/sales/:id/orders": salePage(ordersTab),
  "/sales/:id/ledger": salePage(ledgerTab),
  "/sales/:id/waitlist": salePage(waitlistTab),
  "/sales/:id/edit": editor,
  "/orders": findOrderPage,
  "/orders/:id": orderPage,
  "/partitions": partitionsPage,
  "/webhooks": webhooksPage,
  "/webhooks/:id": deliveriesPage,
  "/reconcile": reconcilePage,
};

/** @type {Page} */
const noSuchPage = () => [heading("Not found"), card(empty("There is no such page", link("#/sales", "Go to the sales")))];

const sections = ["Sales", "Orders", "Partitions", "Webhooks", "Reconcile"].map((name) => link(`#/${name.toLowerCase()}`, name));
const main = h("main");
let visit = new AbortController();

async function route() {
  await signInByLink();
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [, section, id, part, search] = location.hash.match(/^#\/([^/?]+)\/?([\w.-]*)([^?]*)(.*)/) ?? ["", "sales", "", "", ""];
  const page = pages[`/${section}${id && "/:id"}${part}`] ?? noSuchPage;
  for (const a of sections) a.ariaCurrent = a.hash === `#/${section}` ? "page" : null;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();

  replace(main, loading());
  let content;
  try {
    content = await page({ id, query: new URLSearchParams(search), signal });
  } catch (error) {
    content = [heading("This page cannot be shown"), failure(error, button("Try again", route))];
  }
  if (signal.aborted) return;
  replace(main, content);
  const title = main.querySelector("h1");
  document.title = `${title?.textContent} · onsale`;
  title?.focus();
}

function signOut() {
  call("DELETE", "/v1/session").then(() => location.reload(), (error) => announce(`Still signed in. ${error.message}`));
}

session.signIn = signIn;
document.body.append(
  h("div", { class: "frame" },
    h("header", { class: "top" },
      h("a", { class: "brand", href: "#/sales" }, "onsale"),
      h("nav", { "aria-label": "Sections" }, sections),
      button("Sign out", signOut, { class: "quiet" })),
    main),
  toasts);
addEventListener("hashchange", route);
route();
