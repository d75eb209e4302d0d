-- +goose Up

-- One row. The id keeps this database's streams and Redis keys apart from any
-- other's; the secret signs passes, attempt links and console sessions.
CREATE TABLE installation (
    singleton      boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    id             text  NOT NULL,
    secret         bytea NOT NULL,
    -- The last time at which a gateway could have confirmed a payment.
    confirmable_at timestamptz
);
INSERT INTO installation (id, secret)
VALUES (left(gen_random_uuid()::text, 8), sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())));

-- A reserver's lease covers all its partitions, so renewing it never waits for
-- one of them. Losing the table in a crash only ends the leases early.
CREATE UNLOGGED TABLE reservers (
    id          text COLLATE "C" PRIMARY KEY,
    lease_until timestamptz NOT NULL
);

-- Whoever changes a sale, its stock or its orders locks this row first.
CREATE TABLE partitions (
    id          integer PRIMARY KEY,
    owner       text COLLATE "C",
    epoch       bigint NOT NULL DEFAULT 0,
    cursor      bigint NOT NULL DEFAULT 0,
    cursor_time bigint NOT NULL DEFAULT 0,
    batch       uuid,
    ledger_seq  bigint NOT NULL DEFAULT 0,
    -- The last ledger entry that came from no batch. Mostly a reserver has seen
    -- it, which spares it and its writer a look at the ledger.
    foreign_seq bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 20);

CREATE TABLE sales (
    ref          integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id           text COLLATE "C" NOT NULL UNIQUE,
    partition    integer NOT NULL REFERENCES partitions,
    -- version is the edit ETag; revision rises when the rules change.
    version      bigint NOT NULL DEFAULT 0,
    revision     bigint NOT NULL DEFAULT 0,
    mode         text NOT NULL DEFAULT 'live' CHECK (mode IN ('live', 'paused', 'closed')),
    limits_since timestamptz NOT NULL DEFAULT now(),
    ends_at      timestamptz,
    terms        json NOT NULL DEFAULT '{}',
    skus         json NOT NULL DEFAULT '[]',
    -- The revision that last changed skus or added a pool.
    listed_in    bigint NOT NULL DEFAULT 0
);

-- No foreign key leads here or from here: each would add a trigger to every update.
CREATE TABLE pools (
    -- sale * 1,000,000 + its number within the sale
    id        bigint PRIMARY KEY,
    sale      integer NOT NULL,
    stock     bigint NOT NULL DEFAULT 0,
    available bigint NOT NULL DEFAULT 0,
    held      bigint NOT NULL DEFAULT 0,
    sold      bigint NOT NULL DEFAULT 0,
    kind      text NOT NULL CHECK (kind IN ('sku', 'pool', 'phase')),
    name      text NOT NULL,
    -- Dropped at the first move. A page that is as full as its fill factor
    -- allows is pruned after every update; this leaves it room for many.
    ballast   text DEFAULT repeat(' ', 100),
    CONSTRAINT no_oversell CHECK (available >= 0 AND held >= 0 AND sold >= 0),
    CONSTRAINT units_add_up CHECK (available + held + sold = stock)
) WITH (fillfactor = 80);

CREATE VIEW sale_totals AS
SELECT s.ref AS sale, t.* FROM sales s, LATERAL (
    SELECT sum(stock) FILTER (WHERE kind <> 'phase')::bigint AS stock,
           sum(available) FILTER (WHERE kind <> 'phase')::bigint AS available,
           sum(held) FILTER (WHERE kind <> 'phase')::bigint AS held,
           sum(sold) FILTER (WHERE kind <> 'phase')::bigint AS sold,
           array_agg(name) FILTER (WHERE kind = 'phase' AND available = 0) AS spent_phases
    FROM pools WHERE id >= s.ref * 1000000::bigint AND id < (s.ref + 1) * 1000000::bigint
) AS t;

CREATE TYPE order_status AS ENUM ('held', 'confirmed', 'cancelled', 'expired', 'refunded');

-- Every index or foreign key here is paid for once per order. The id starts
-- with the sale and the time, so it serves listing and expiry too.
CREATE TABLE orders (
    id                uuid PRIMARY KEY,
    created_at        timestamptz NOT NULL,
    expires_at        timestamptz,
    sale              integer NOT NULL,
    status            order_status NOT NULL,
    version           integer NOT NULL,
    buyer_id          text COLLATE "C" NOT NULL,
    idempotency_key   text COLLATE "C" NOT NULL,
    sale_id           text NOT NULL,
    currency          text NOT NULL,
    items             json NOT NULL,
    metadata          json,
    phase             text,
    code              text COLLATE "C",
    payment_reference text COLLATE "C",
    history           json,
    CONSTRAINT one_key_one_order UNIQUE (sale, buyer_id, idempotency_key)
);
CREATE INDEX orders_by_payment ON orders (payment_reference) WHERE payment_reference IS NOT NULL;

-- When to look at a stretch of orders for holds that have run out: one row per
-- batch instead of an index entry per order. A row without orders marks the
-- start of a phase, when the wait-list gets another chance.
CREATE TABLE deadlines (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    due_at      timestamptz NOT NULL,
    sale        integer NOT NULL,
    size        integer NOT NULL,
    first_order uuid,
    last_order  uuid
);
CREATE INDEX deadlines_by_time ON deadlines (due_at);

-- Append-only and gapless per partition: the stock history, the reserver's
-- change feed and the outbox of events. pools, stock, held and sold run in
-- parallel, as do orders and versions.
CREATE TABLE ledger (
    partition integer NOT NULL,
    sale      integer NOT NULL,
    seq       bigint NOT NULL,
    at        timestamptz NOT NULL,
    size      integer NOT NULL,
    batch     uuid,
    kind      text NOT NULL,
    role      text NOT NULL,
    reason    text NOT NULL,
    key       text COLLATE "C",
    pools     bigint[] NOT NULL,
    stock     bigint[] NOT NULL,
    held      bigint[] NOT NULL,
    sold      bigint[] NOT NULL,
    orders    uuid[] NOT NULL,
    versions  integer[] NOT NULL,
    PRIMARY KEY (partition, seq)
) WITH (toast_tuple_target = 8160);
ALTER TABLE ledger ALTER orders SET STORAGE EXTERNAL, ALTER pools SET STORAGE EXTERNAL;
CREATE INDEX ledger_by_sale ON ledger (sale, seq);
CREATE UNIQUE INDEX one_key_one_adjustment ON ledger (sale, key) WHERE key IS NOT NULL;

CREATE VIEW ledger_moves AS
SELECT l.partition, l.seq, l.sale, l.at, l.kind, l.role, l.reason, l.batch, l.size,
       m.pool, m.stock, m.stock - m.held - m.sold AS available, m.held, m.sold
FROM ledger l, unnest(l.pools, l.stock, l.held, l.sold) AS m (pool, stock, held, sold);

-- One row per envelope. NULL records that the queue lost it, and keeps it from
-- being decided should it turn up after all.
CREATE TABLE outcomes (
    envelope   uuid PRIMARY KEY,
    decided_at timestamptz NOT NULL DEFAULT now(),
    packed     bytea
) WITH (toast_tuple_target = 8160);
CREATE INDEX outcomes_by_time ON outcomes (decided_at);

CREATE TABLE codes (
    sale     integer NOT NULL,
    code     text COLLATE "C" NOT NULL,
    phase    text NOT NULL,
    max_uses bigint NOT NULL,
    uses     bigint NOT NULL DEFAULT 0 CHECK (uses >= 0),
    revoked  boolean NOT NULL DEFAULT false,
    PRIMARY KEY (sale, code)
);

CREATE TABLE waitlist (
    seq       bigint GENERATED BY DEFAULT AS IDENTITY,
    joined_at timestamptz NOT NULL,
    pool      bigint NOT NULL,
    quantity  bigint NOT NULL,
    sale      integer NOT NULL,
    buyer_id  text COLLATE "C" NOT NULL,
    sku       text NOT NULL,
    code      text NOT NULL,
    order_id  uuid,
    PRIMARY KEY (sale, buyer_id)
);
CREATE INDEX waitlist_in_order ON waitlist (sale, seq);
CREATE INDEX waitlist_waiting ON waitlist (pool, seq) WHERE order_id IS NULL;

CREATE TABLE rooms (
    sale        integer PRIMARY KEY REFERENCES sales,
    seed        bytea NOT NULL,
    opens_at    timestamptz NOT NULL,
    joined      bigint NOT NULL DEFAULT 0,
    drawn       bigint,
    serving     bigint NOT NULL DEFAULT 0,
    admitted_to timestamptz NOT NULL DEFAULT 'epoch'
) WITH (fillfactor = 20);

-- Positions are not stored: they follow from the seed and rooms.drawn.
CREATE TABLE places (
    arrival         bigint NOT NULL,
    pass_expires_at timestamptz,
    sale            integer NOT NULL,
    buyer_id        text COLLATE "C" NOT NULL,
    PRIMARY KEY (sale, buyer_id),
    UNIQUE (sale, arrival)
);

-- When each stretch of positions was let in, for the grace period.
CREATE TABLE admissions (
    sale  integer NOT NULL,
    up_to bigint NOT NULL,
    at    timestamptz NOT NULL,
    PRIMARY KEY (sale, up_to)
);

CREATE TABLE webhooks (
    id         text COLLATE "C" PRIMARY KEY,
    url        text NOT NULL,
    events     text[] NOT NULL,
    secret     text NOT NULL,
    cursor     json NOT NULL,
    disabled   boolean NOT NULL DEFAULT false,
    -- The writer that holds the claim has the webhook to itself until busy_until.
    claim      uuid,
    busy_until timestamptz NOT NULL DEFAULT now()
);

-- Events whose first delivery failed. next_at is NULL once retries ran out.
CREATE TABLE deliveries (
    webhook  text COLLATE "C" NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    event_id text COLLATE "C" NOT NULL,
    type     text NOT NULL,
    body     bytea NOT NULL,
    attempts integer NOT NULL,
    error    text NOT NULL,
    tried_at timestamptz NOT NULL DEFAULT now(),
    next_at  timestamptz,
    PRIMARY KEY (webhook, event_id)
);
CREATE INDEX deliveries_due ON deliveries (webhook, next_at);
