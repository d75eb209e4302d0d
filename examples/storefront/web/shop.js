// What the page does. How it looks is in view.js.

import { Onsale, Refusal } from './onsale.js';
import { element, render } from './view.js';

/** @type {Record<string, string | undefined>} */
const refusals = {
  sold_out: 'Someone was just ahead of you for the last one.',
  limit_reached: 'You have reached the limit for this sale.',
  sale_not_open: 'The sale is not open.',
  admission_required: 'You need a turn in the queue to buy.',
};

/** Calls the shop's own backend. @param {string} method @param {string} path */
async function backend(method, path) {
  const response = await fetch(path, { method });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @returns {Promise<{url: string, sale: string, buyer: string, token: string}>} */
const session = () => backend('GET', '/api/session');

const { url, sale, buyer } = await session();
const onsale = new Onsale({
  url,
  sale,
  buyer,
  token: async () => (await session()).token,
  onTrouble: (troubled) => (element('trouble').hidden = !troubled),
});

/** @type {import('./view.js').State} */
const state = { sale: await onsale.view(), sku: '', busy: '', notice: '' };
state.sku = (state.sale.skus.find((sku) => sku.availability === 'available') ?? state.sale.skus[0])?.sku;

const draw = () => render(state, onsale.now());

/** @param {unknown} error */
function report(error) {
  const known = error instanceof Refusal && refusals[error.problem.code];
  state.notice = known || (error instanceof Error ? error.message : String(error));
}

let reads = 0;

/** Reads what the buyer has. A slow read must not overwrite a later one. */
async function readMine() {
  const read = ++reads;
  const waiter = state.sale.waitlist ? await onsale.waiter() : null;
  const order = (await onsale.orders()).at(-1);
  if (read === reads) Object.assign(state, { waiter, order });
}

/**
 * Shows a message while the work is under way, and then what came of it.
 * @param {string} message @param {() => Promise<unknown> | null} work
 */
async function act(message, work) {
  Object.assign(state, { busy: message, notice: '' });
  draw();
  await work()?.catch(report);
  await readMine().catch(report);
  state.busy = '';
  draw();
}

async function followQueue() {
  for await (const standing of onsale.followQueue()) state.standing = standing;
}

const item = () => ({ sku: state.sku, quantity: 1 });
const orderID = () => state.order?.id ?? '';

element('buy').onclick = () => act('Placing your order…', () => onsale.buy({ items: [item()] }));
element('pay').onclick = () => act('Taking your pretend payment…', () => backend('POST', `/api/orders/${orderID()}/pay`));
element('release').onclick = () => act('Releasing your hold…', () => onsale.cancel(orderID()));
element('wait').onclick = () => act('Joining the wait-list…', () => onsale.joinWaitlist(item()));
element('leave').onclick = () => act('Leaving the wait-list…', () => onsale.leaveWaitlist());
element('join').onclick = () =>
  act('Finding your place…', async () => {
    state.standing = await onsale.joinQueue();
    followQueue().catch(report);
  });
element('editions').onchange = (event) => {
  state.sku = /** @type {HTMLInputElement} */ (event.target).value;
  draw();
};
element('buyer').setAttribute('value', buyer);

if (state.sale.waiting_room) followQueue().catch(report);
setInterval(draw, 200);
await act('Checking for your order…', () => onsale.resume());

// The crowd polls only the cached view; the few with something at stake ask about that too.
for (;;) {
  await onsale.pause(2);
  state.sale = await onsale.view();
  if (state.order?.status === 'held' || state.waiter?.state === 'waiting') await readMine().catch(report);
}
