// The buyer's side of onsale. It has no dependencies: copy it as it is.

/**
 * @typedef {{sku: string, quantity: number}} Item
 * @typedef {{items: Item[], code?: string, metadata?: object}} Cart
 * @typedef {{sku: string, name?: string, price: number, availability: 'available' | 'all_held' | 'sold_out'}} SKU
 * @typedef {{id: string, name: string, currency: string, state: 'scheduled' | 'open' | 'paused' | 'closed',
 *   server_time: string, starts_at?: string, ends_at?: string, max_per_buyer?: number, skus: SKU[],
 *   waiting_room?: {admit_per_minute: number}, waitlist?: {offer_seconds: number}}} Sale
 * @typedef {{id: string, status: 'held' | 'confirmed' | 'cancelled' | 'expired' | 'refunded', version: number,
 *   items: (Item & {unit_price: number})[], total: number, currency: string, created_at: string,
 *   expires_at?: string}} Order
 * @typedef {{state: 'waiting' | 'admitted' | 'expired' | 'sold_out', position: number, ahead: number,
 *   estimated_wait: number, poll_after: number, pass?: string, pass_expires_at?: string}} Standing
 * @typedef {Item & {state: 'waiting' | 'offered' | 'accepted' | 'ended', position?: number, order_id?: string}} Waiter
 * @typedef {{status: number, code: string, detail: string, skus?: string[], order_ids?: string[]}} Problem
 * @typedef {{key: string, cart: Cart}} Attempt
 * @typedef {{ok: boolean, status: number, headers: Headers, text: string}} Reply
 */

/** A definite no from onsale. Tell them apart by `problem.code`, such as `sold_out`. */
export class Refusal extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(problem.detail);
    this.name = 'Refusal';
    this.problem = problem;
  }
}

const REQUEST_TIMEOUT_MS = 20_000;
const MAX_BACKOFF_SECONDS = 15;

/** One buyer in one sale. A call is retried until onsale answers it or the signal aborts. */
export class Onsale {
  #options;
  #path;
  /** @type {string | undefined} */
  #token;
  /** The server's time less performance.now(), which no setting of the device's clock moves. */
  #skew = -Infinity;

  /**
   * @param {object} options
   * @param {string} options.url The gateway.
   * @param {string} options.sale
   * @param {string} options.buyer Keeps apart the attempts of people who share a browser.
   * @param {() => Promise<string>} options.token Fetches a buyer token from the shop, at first and when one expires.
   * @param {AbortSignal} [options.signal] Stops all waiting. An unfinished attempt is kept.
   * @param {(troubled: boolean) => void} [options.onTrouble] Hears whether a call is being retried.
   */
  constructor(options) {
    this.#options = options;
    this.#path = `/v1/sales/${encodeURIComponent(options.sale)}`;
  }

  /** The server's time in milliseconds, once view() has returned. */
  now() {
    return performance.now() + this.#skew;
  }

  /** Reads the public view of the sale. */
  async view() {
    /** @type {Sale} */
    const sale = parse(await this.#send(this.#path, {}));
    // A cached view is old, never new, so the latest time seen is the truest.
    this.#skew = Math.max(this.#skew, Date.parse(sale.server_time) - performance.now());
    return sale;
  }

  /**
   * Orders a cart, and throws a Refusal if the answer is no. The attempt is
   * stored before it is sent, so neither a reload nor a second click orders twice.
   * @param {Cart} cart
   */
  async buy(cart) {
    /** @type {Attempt} */
    const attempt = this.#load('attempt') ?? { key: crypto.getRandomValues(new Uint32Array(4)).join('-'), cart };
    if (JSON.stringify(attempt.cart) !== JSON.stringify(cart)) {
      throw new Error('Another cart is still being ordered; resume() finishes it.');
    }
    this.#store('attempt', attempt);
    return this.#settle(attempt);
  }

  /** Finishes the attempt that a reload interrupted, if there is one. */
  resume() {
    /** @type {Attempt | null} */
    const attempt = this.#load('attempt');
    return attempt && this.#settle(attempt);
  }

  /** @returns {Promise<Order[]>} The buyer's first thousand orders, oldest first. */
  async orders() {
    return parse(await this.#call('GET', `${this.#path}/orders?limit=1000`)).orders;
  }

  /** @param {string} id @returns {Promise<Order>} */
  async cancel(id) {
    return parse(await this.#call('POST', `/v1/orders/${encodeURIComponent(id)}/cancel`));
  }

  /** @returns {Promise<Standing>} Joining again returns the same place. */
  async joinQueue() {
    return this.#keepPass(parse(await this.#call('POST', `${this.#path}/queue`)));
  }

  /**
   * Yields the buyer's standing, as often as the server asks, until the wait is
   * over; nothing if they have not joined. The pass is kept for buy().
   * @returns {AsyncGenerator<Standing>}
   */
  async *followQueue() {
    for (;;) {
      const reply = await this.#call('GET', `${this.#path}/queue/me`);
      if (reply.status === 404) return;
      const standing = this.#keepPass(parse(reply));
      yield standing;
      if (standing.state === 'admitted' || standing.state === 'expired') return;
      await this.pause(standing.poll_after);
    }
  }

  /** @param {Item & {code?: string}} wish @returns {Promise<Waiter>} */
  async joinWaitlist(wish) {
    return parse(await this.#call('PUT', `${this.#path}/waitlist/me`, wish));
  }

  /** @returns {Promise<Waiter | null>} An offer is a held order among orders(). */
  async waiter() {
    const reply = await this.#call('GET', `${this.#path}/waitlist/me`);
    return reply.status === 404 ? null : parse(reply);
  }

  async leaveWaitlist() {
    parse(await this.#call('DELETE', `${this.#path}/waitlist/me`));
  }

  /**
   * Waits that long and up to half as long again, so that a crowd spreads out.
   * @param {number} seconds
   * @returns {Promise<void>}
   */
  pause(seconds) {
    const { signal } = this.#options;
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = () => reject(signal?.reason);
      signal?.addEventListener('abort', abort);
      setTimeout(() => resolve(signal?.removeEventListener('abort', abort)), seconds * (1000 + 500 * Math.random()));
    });
  }

  /** @param {Attempt} attempt @returns {Promise<Order>} */
  async #settle({ key, cart }) {
    for (;;) {
      let reply = await this.#call('POST', `${this.#path}/orders`, cart, { 'Idempotency-Key': key });
      while (reply.status === 202) {
        await this.pause(retryAfter(reply));
        reply = await this.#call('GET', parse(reply).location);
      }
      if (reply.status === 410) continue; // The queue lost it, and no order came of it.
      // A 401 says nothing about an earlier send, and another tab may have moved on.
      if (reply.status !== 401 && this.#load('attempt')?.key === key) localStorage.removeItem(this.#name('attempt'));
      return parse(reply);
    }
  }

  /**
   * Sends a request as the buyer.
   * @param {string} method @param {string} path @param {object} [body] @param {Record<string, string>} [extra]
   */
  async #call(method, path, body, extra) {
    const send = async () => {
      this.#token ??= await this.#options.token();
      const headers = new Headers({ Authorization: `Bearer ${this.#token}`, ...extra });
      const pass = this.#load('pass');
      if (body) headers.set('Content-Type', 'application/json');
      if (body && pass) headers.set('Admission-Pass', pass);
      return this.#send(path, { method, headers, body: JSON.stringify(body) });
    };
    const reply = await send();
    if (reply.status !== 401) return reply;
    this.#token = undefined;
    return send();
  }

  /**
   * Repeats a request while its result is unknown, which is safe for all of them.
   * @param {string} path @param {RequestInit} init @returns {Promise<Reply>}
   */
  async #send(path, init) {
    const { url, signal, onTrouble } = this.#options;
    for (let backoff = 0.5; ; backoff = Math.min(2 * backoff, MAX_BACKOFF_SECONDS)) {
      const limit = AbortSignal.any([AbortSignal.timeout(REQUEST_TIMEOUT_MS), ...(signal ? [signal] : [])]);
      const reply = await fetch(url + path, { ...init, signal: limit })
        .then(async (r) => ({ ok: r.ok, status: r.status, headers: r.headers, text: await r.text() }))
        .catch(() => signal?.throwIfAborted());
      const answered = reply && reply.status < 500 && reply.status !== 408 && reply.status !== 429;
      onTrouble?.(!answered);
      if (answered) return reply;
      await this.pause(Math.max(backoff, reply ? retryAfter(reply) : 0));
    }
  }

  /** @param {Standing} standing */
  #keepPass(standing) {
    if (standing.pass) this.#store('pass', standing.pass);
    return standing;
  }

  /** @param {'attempt' | 'pass'} what */
  #name(what) {
    return JSON.stringify(['onsale', this.#options.sale, this.#options.buyer, what]);
  }

  /** @param {'attempt' | 'pass'} what */
  #load(what) {
    return JSON.parse(localStorage.getItem(this.#name(what)) ?? 'null');
  }

  /** @param {'attempt' | 'pass'} what @param {Attempt | string} value */
  #store(what, value) {
    localStorage.setItem(this.#name(what), JSON.stringify(value));
  }
}

/** @param {Reply} reply */
function parse(reply) {
  const body = JSON.parse(reply.text);
  if (!reply.ok) throw new Refusal(body);
  return body;
}

/** @param {Reply} reply */
function retryAfter(reply) {
  return Number(reply.headers.get('Retry-After')) || 1;
}
