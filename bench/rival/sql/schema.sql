CREATE TABLE orders (
    id         uuid PRIMARY KEY,
    sale       text NOT NULL,
    buyer_id   text NOT NULL,
    key        text NOT NULL,
    items      json NOT NULL,
    created_at timestamptz NOT NULL,
    UNIQUE (sale, buyer_id, key)
);

-- No CHECK on available: it would do the no-lock control's job for it.
CREATE TABLE stock (
    sale      text,
    sku       text,
    available integer NOT NULL,
    stamp     bigint NOT NULL DEFAULT 0, -- the version, or the last fencing token
    PRIMARY KEY (sale, sku)
);

-- The unsold units, for SKIP LOCKED.
CREATE TABLE units (
    sale   text,
    sku    text,
    serial integer,
    PRIMARY KEY (sale, sku, serial)
);
