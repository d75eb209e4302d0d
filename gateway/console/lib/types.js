// The parts of the API's replies that the console reads. /openapi.yaml has them in full.

/**
 * @typedef {{available: number, held: number, sold: number}} Counts
 * @typedef {{next_cursor?: string}} Paged
 * @typedef {"scheduled" | "open" | "paused" | "closed"} State
 * @typedef {Counts & {id: string, name: string, state: State, starts_at?: string, ends_at?: string, partition: number}} Summary
 * @typedef {Counts & {id: string, stock: number}} Pool
 * @typedef {Counts & {sku: string, name?: string, pool?: string, stock?: number, price: number, max_per_buyer?: number}} SKU
 * @typedef {{id: string, starts_at?: string, ends_at?: string, requires_code?: boolean, max_units?: number}} Phase
 */

/**
 * @typedef {object} Sale
 * @property {string} id
 * @property {number} version
 * @property {State} state
 * @property {string} name
 * @property {string} currency
 * @property {string} [starts_at]
 * @property {string} [ends_at]
 * @property {number} hold_seconds
 * @property {number} [max_per_buyer]
 * @property {number} [max_holds_per_buyer]
 * @property {boolean} [auto_confirm]
 * @property {boolean} [rehearsal]
 * @property {Phase[]} [phases]
 * @property {{admit_per_minute: number, pass_seconds: number, grace_seconds: number}} [waiting_room]
 * @property {{offer_seconds: number}} [waitlist]
 * @property {{joined: number, now_serving: number, admitting: boolean}} [queue]
 * @property {Pool[]} [pools]
 * @property {SKU[]} skus
 * @property {number} sku_count
 */

/**
 * @typedef {object} Order
 * @property {string} id
 * @property {string} sale
 * @property {string} buyer_id
 * @property {string} status
 * @property {{sku: string, quantity: number, unit_price: number, refunded_quantity: number}[]} items
 * @property {number} total
 * @property {string} currency
 * @property {string} created_at
 * @property {string} [expires_at]
 * @property {string} [payment_reference]
 * @property {string} [phase]
 * @property {object} [metadata]
 */

/**
 * @typedef {{sku: string, quantity: number}} Item
 * @typedef {{at: string, action: string, status: string, role: string, reason?: string, items?: Item[]}} Change
 * @typedef {{at: string, results: Record<string, number> | null}} Second
 * @typedef {Counts & {at: string, kind: string, role: string, reason?: string, orders: number, pool: {kind: string, name: string}}} LedgerLine
 * @typedef {Item & {buyer_id: string, state: string, joined_at: string, order_id?: string}} Waiter
 * @typedef {{id: number, owner: string, epoch: number, cursor: number, backlog: number, backlog_age_seconds: number, rewound?: boolean, error?: string}} Partition
 * @typedef {{id: string, url: string, events: string[], disabled: boolean, lag_seconds: number, retrying: number, failed: number}} Webhook
 * @typedef {{event_id: string, type: string, attempts: number, error: string, next_attempt_at?: string}} Delivery
 * @typedef {{check: string, partition: number, sale?: string, subject: string, found: number, expected: number, repair?: string, advice?: string}} Finding
 * @typedef {{consistent: boolean, sales: number, pools: number, orders: number, differences: Finding[], notes: string[]}} Report
 */

export {};
