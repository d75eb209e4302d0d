// Draws the state. Everything goes in as text, so no name can become markup.

/**
 * @import {Order, Sale, Standing, Waiter} from './onsale.js'
 * @typedef {{sale: Sale, sku: string, busy: string, notice: string, standing?: Standing, order?: Order,
 *   waiter?: Waiter | null}} State
 * @typedef {{title: string, text?: string, figure?: string, caption?: string, actions?: string[]}} Step
 */

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const availabilities = { available: 'In stock', all_held: 'All on hold', sold_out: 'Sold out' };

/** @param {number} ms */
function clock(ms) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  return parts.slice(parts[0] ? 0 : 1).map((n) => String(n).padStart(2, '0')).join(':');
}

// Minor units follow ISO 4217. Intl's own decimals are those in everyday use,
// and would show a price in forints or rupiah a hundred times too high.
/** @param {string} currency */
function decimals(currency) {
  if (/^(|BIF|CLP|DJF|GNF|ISK|JPY|KMF|KRW|PYG|RWF|UGX|VND|VUV|XAF|XOF|XPF)$/.test(currency)) return 0;
  return /^(BHD|IQD|JOD|KWD|LYD|OMR|TND)$/.test(currency) ? 3 : 2;
}

/** @param {number} minor @param {string} currency */
function money(minor, currency) {
  const digits = decimals(currency);
  return (minor / 10 ** digits).toLocaleString(undefined, currency ? { style: 'currency', currency, minimumFractionDigits: digits } : {});
}

/** The step for a buyer who has an order or a place on the wait-list. @param {State} state @param {number} now @returns {Step | undefined} */
function ownStep({ sale, order, waiter }, now) {
  /** @param {string} id */
  const name = (id) => sale.skus.find((sku) => sku.sku === id)?.name ?? id;
  const bought = order && `${name(order.items[0].sku)}, ${money(order.total, order.currency)}.`;
  if (order?.status === 'confirmed') return { title: 'It’s yours', text: `${bought} Paid, as order ${order.id}.` };
  if (order?.status === 'held') {
    return {
      title: waiter?.order_id === order.id ? 'One came back, and it’s held for you' : 'We’re holding it for you',
      text: bought,
      figure: clock(Date.parse(order.expires_at ?? '') - now),
      caption: 'left to pay',
      actions: ['pay', 'release', 'pretend'],
    };
  }
  if (waiter?.state === 'waiting' && sale.state !== 'closed') {
    return {
      title: 'You’re on the wait-list',
      text: `${name(waiter.sku)}: if one comes back, we’ll hold it for the next in line.`,
      figure: `No. ${waiter.position}`,
      caption: 'in line',
      actions: ['leave'],
    };
  }
}

/** The step for a buyer who has neither. @param {State} state @param {number} now @returns {Step} */
function saleStep({ sale, sku, standing }, now) {
  const availability = sale.skus.find((s) => s.sku === sku)?.availability ?? 'sold_out';
  const join = sale.waiting_room && !standing ? ['join'] : [];
  if (sale.state === 'closed') return { title: 'This sale has ended' };
  if (sale.state === 'paused') return { title: 'The sale is paused', text: 'Stay here, and you’ll keep your place.' };
  if (sale.state === 'scheduled') {
    return {
      title: standing ? 'You’re in the draw' : 'Opening soon',
      text: sale.waiting_room && 'Everyone who joins before the opening gets a random place, so there’s no need to hurry.',
      figure: clock(Date.parse(sale.starts_at ?? '') - now),
      caption: 'until the opening',
      actions: join,
    };
  }
  // The wait-list is behind the waiting room too, until everything is sold.
  const outside = sale.waiting_room && standing?.state !== 'admitted' && sale.skus.some((s) => s.availability !== 'sold_out');
  if (availability !== 'available' && !outside) {
    return {
      title: availability === 'all_held' ? 'Every copy is on hold' : 'This edition is sold out',
      text: sale.waitlist && 'Any that come back go to the wait-list first.',
      actions: sale.waitlist && ['wait'],
    };
  }
  if (join.length) return { title: 'On sale now', text: 'Buyers go in a few at a time.', actions: join };
  if (standing?.state === 'expired' || Date.parse(standing?.pass_expires_at ?? '') < now) return { title: 'Your turn has passed' };
  if (standing && standing.state !== 'admitted') {
    return {
      title: 'You’re in the queue',
      text: `About ${Math.max(1, Math.round(standing.estimated_wait / 60))} min to go. Reloading keeps your place.`,
      figure: standing.position ? `No. ${(standing.ahead + 1).toLocaleString()}` : '…',
      caption: 'in line',
    };
  }
  return { title: standing ? 'It’s your turn' : 'On sale now', text: 'We’ll hold your copy while you pay.', actions: ['buy'] };
}

/** Leaves equal text alone, or a screen reader would announce it again. @param {Element | null} node */
function write(node, text = '') {
  if (node && node.textContent !== text) node.textContent = text;
}

/** Updates the rows in place, which keeps the keyboard's focus. @param {State} state */
function renderEditions({ sale, sku: chosen }) {
  const list = element('editions');
  const template = /** @type {HTMLTemplateElement} */ (element('edition'));
  while (list.children.length < sale.skus.length) list.append(template.content.cloneNode(true));
  sale.skus.forEach((sku, i) => {
    const row = list.children[i];
    Object.assign(row.getElementsByTagName('input')[0], { value: sku.sku, checked: sku.sku === chosen, ariaLabel: sku.name ?? sku.sku });
    row.setAttribute('data-availability', sku.availability);
    write(row.querySelector('.name'), sku.name ?? sku.sku);
    write(row.querySelector('.stock'), availabilities[sku.availability]);
    write(row.querySelector('.price'), money(sku.price, sale.currency));
  });
}

/** @param {State} state @param {number} now The server's time. */
export function render(state, now) {
  const { sale, order, busy } = state;
  const own = ownStep(state, now);
  /** @type {Step} */
  const step = busy ? { title: busy } : (own ?? saleStep(state, now));
  const lapsed = !busy && !own && order?.status === 'expired' ? 'Your hold ran out.' : '';

  write(document.querySelector('title'), sale.name || sale.id);
  write(element('name'), sale.name || sale.id);
  write(element('limit'), sale.max_per_buyer ? `Limit ${sale.max_per_buyer} per person.` : '');
  write(element('notice'), state.notice || lapsed);
  write(element('title'), step.title);
  write(element('text'), step.text);
  write(element('figure'), step.figure);
  write(element('caption'), step.caption);
  element('step').ariaBusy = String(Boolean(busy));
  for (const action of element('actions').children) action.toggleAttribute('hidden', !step.actions?.includes(action.id));
  element('editions').hidden = Boolean(own);
  renderEditions(state);
}
