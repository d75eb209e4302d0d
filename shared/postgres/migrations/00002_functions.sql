-- The statements on the path of an order are functions, so that their plans
-- are kept by the server, also behind a transaction pooler. Each rules out the
-- plans that are good for an empty table and ruinous a minute into a sale.
-- A failed guard raises SQLSTATE OS001 with the guard's name as its hint.

-- +goose Up

-- Settings that the promises need, made per transaction to survive a pooler.
-- A frozen process can get a lock twice running, and must be out within 5 s.
-- +goose StatementBegin
CREATE FUNCTION harden() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('lock_timeout', '3s', true),
            set_config('idle_in_transaction_session_timeout', '2s', true);
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION lock_partition(_partition integer, OUT now timestamptz, OUT waited float8) LANGUAGE plpgsql AS $$
DECLARE
    asked timestamptz := clock_timestamp();
BEGIN
    PERFORM harden();
    PERFORM FROM partitions WHERE id = _partition FOR NO KEY UPDATE;
    now := clock_timestamp();
    waited := extract(epoch FROM now - asked);
END $$;
-- +goose StatementEnd

-- What anyone but the reserver did to available counts after a ledger entry.
CREATE FUNCTION moved_since(_partition integer, _seen bigint) RETURNS TABLE (pool bigint, available bigint) LANGUAGE sql STABLE AS $$
    SELECT pool, sum(available)::bigint FROM ledger_moves
    WHERE partition = _partition AND seq > _seen AND batch IS NULL AND available <> 0 GROUP BY pool
$$;

-- What the reserver must know before it decides a batch.
-- +goose StatementBegin
CREATE FUNCTION read_partition(
    _partition integer, _seen bigint, _sales integer[], _envelopes uuid[],
    OUT now timestamptz, OUT ledger_seq bigint, OUT last_batch uuid, OUT revisions bigint[], OUT decided uuid[],
    OUT moved_pools bigint[], OUT moved_by bigint[]
) LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    moved boolean;
BEGIN
    SELECT clock_timestamp(), p.ledger_seq, p.batch, p.foreign_seq > _seen,
           ARRAY(SELECT (SELECT revision FROM sales WHERE ref = asked) FROM unnest(_sales) AS asked),
           ARRAY(SELECT envelope FROM outcomes WHERE envelope = ANY (_envelopes))
    INTO now, ledger_seq, last_batch, moved, revisions, decided
    FROM partitions p WHERE id = _partition;

    IF moved THEN
        SELECT array_agg(pool), array_agg(available) INTO moved_pools, moved_by FROM moved_since(_partition, _seen);
    END IF;
END $$;
-- +goose StatementEnd

-- Each buyer's order under the given key or, for an empty key, all of them.
-- +goose StatementBegin
CREATE FUNCTION orders_of(_sales integer[], _buyers text[], _keys text[]) RETURNS SETOF orders LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off
SET enable_hashjoin = off SET enable_mergejoin = off SET enable_memoize = off SET jit = off AS $$
BEGIN
    RETURN QUERY
    SELECT o.* FROM unnest(_sales, _buyers, _keys) AS asked (sale, buyer_id, key),
    LATERAL (SELECT * FROM orders WHERE sale = asked.sale AND buyer_id = asked.buyer_id
             AND idempotency_key = asked.key OFFSET 0) AS o
    WHERE asked.key <> '';

    IF '' = ANY (_keys) THEN
        RETURN QUERY
        SELECT o.* FROM (SELECT DISTINCT sale, buyer_id FROM unnest(_sales, _buyers, _keys) AS a (sale, buyer_id, key)
                         WHERE key = '') AS asked,
        LATERAL (SELECT * FROM orders WHERE sale = asked.sale AND buyer_id = asked.buyer_id OFFSET 0) AS o;
    END IF;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION codes_of(_sales integer[], _codes text[]) RETURNS SETOF codes LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    RETURN QUERY
    SELECT c.* FROM unnest(_sales, _codes) AS asked (sale, code),
    LATERAL (SELECT * FROM codes WHERE sale = asked.sale AND code = asked.code OFFSET 0) AS c;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION counts_between(_from bigint, _to bigint) RETURNS bigint[] LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    RETURN ARRAY(SELECT available FROM pools WHERE id >= _from AND id < _to ORDER BY id);
END $$;
-- +goose StatementEnd

-- Advances the partition past a batch and stores its outcomes, if all that the
-- batch rests on still holds. _pools ascend. Returns how long it waited for the lock.
-- +goose StatementBegin
CREATE FUNCTION begin_batch(
    _partition integer, _batch uuid, _epoch bigint, _from bigint, _from_time bigint, _to bigint, _to_time bigint,
    _seen bigint, _sales integer[], _revisions bigint[], _pools bigint[], _counts bigint[], _envelopes uuid[], _outcomes bytea[]
) RETURNS float8 LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    waited float8 := (lock_partition(_partition)).waited;
    was    record;
    wrong  record;
BEGIN
    SELECT epoch, cursor, cursor_time, batch, foreign_seq,
           ARRAY(SELECT (SELECT revision FROM sales WHERE ref = used) FROM unnest(_sales) AS used) AS revisions,
           ARRAY(SELECT available FROM pools WHERE id = ANY (_pools) ORDER BY id) AS counts
    INTO STRICT was FROM partitions WHERE id = _partition;

    IF was.batch = _batch THEN
        RAISE 'batch is already committed' USING ERRCODE = 'OS000';
    ELSIF was.epoch <> _epoch THEN
        RAISE 'epoch is %, not %', was.epoch, _epoch USING ERRCODE = 'OS001', HINT = 'epoch';
    ELSIF (was.cursor, was.cursor_time) <> (_from, _from_time) THEN
        RAISE 'cursor is %, not %', was.cursor, _from USING ERRCODE = 'OS001', HINT = 'cursor';
    ELSIF was.revisions <> _revisions THEN
        RAISE 'a sale was changed meanwhile' USING ERRCODE = 'OS001', HINT = 'stale';
    END IF;

    IF was.counts <> _counts OR was.foreign_seq > _seen THEN
        SELECT * INTO wrong FROM (
            SELECT pool, ours, redis + coalesce(available, 0) AS theirs
            FROM unnest(_pools, was.counts, _counts) AS named (pool, ours, redis)
            LEFT JOIN moved_since(_partition, _seen) USING (pool)
        ) AS compared WHERE theirs IS DISTINCT FROM ours;
        IF FOUND THEN
            RAISE 'pool % has % available, Redis says %', wrong.pool, wrong.ours, wrong.theirs
                USING ERRCODE = 'OS001', HINT = 'drift';
        END IF;
    END IF;

    WITH advanced AS (UPDATE partitions SET cursor = _to, cursor_time = _to_time, batch = _batch WHERE id = _partition)
    INSERT INTO outcomes (envelope, packed) SELECT unnest(_envelopes), unnest(_outcomes);
    RETURN waited;
END $$;
-- +goose StatementEnd

-- The one way in which stock moves. The caller holds the partition. Entry n has
-- the moves and the orders after _move_ends[n] and _order_ends[n], up to the
-- next end. The _net arrays sum the moves per pool, since UPDATE ... FROM would
-- apply just one of several; a repair leaves them empty.
-- +goose StatementBegin
CREATE FUNCTION post_entries(
    _partition integer, _batch uuid, _net_pools bigint[], _net_stock bigint[], _net_held bigint[], _net_sold bigint[],
    _sales integer[], _kinds text[], _roles text[], _reasons text[], _keys text[], _move_ends integer[], _order_ends integer[],
    _pools bigint[], _stock bigint[], _held bigint[], _sold bigint[], _orders uuid[], _versions integer[]
) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off AS $$
DECLARE
    entries integer := cardinality(_sales);
    moved   integer;
BEGIN
    UPDATE pools p
    SET stock = p.stock + m.stock, held = p.held + m.held, sold = p.sold + m.sold,
        available = p.available + m.stock - m.held - m.sold, ballast = NULL
    FROM (SELECT unnest(_net_pools), unnest(_net_stock), unnest(_net_held), unnest(_net_sold)) AS m (pool, stock, held, sold)
    WHERE p.id = m.pool AND p.available >= m.held + m.sold - m.stock;
    GET DIAGNOSTICS moved = ROW_COUNT;
    IF moved <> cardinality(_net_pools) THEN
        RAISE 'a pool has too few units' USING ERRCODE = 'OS001', HINT = 'stock';
    END IF;

    WITH next AS (
        UPDATE partitions SET ledger_seq = ledger_seq + entries,
                              foreign_seq = CASE WHEN _batch IS NULL THEN ledger_seq + entries ELSE foreign_seq END
        WHERE id = _partition RETURNING ledger_seq - entries AS before
    )
    INSERT INTO ledger (partition, seq, at, batch, sale, kind, role, reason, key, pools, stock, held, sold, size, orders, versions)
    SELECT _partition, before + n, clock_timestamp(), _batch, _sales[n], _kinds[n], _roles[n], _reasons[n], nullif(_keys[n], ''),
           _pools[m1:m2], _stock[m1:m2], _held[m1:m2], _sold[m1:m2], o2 - o1 + 1, _orders[o1:o2], _versions[o1:o2]
    FROM next, (SELECT n, _move_ends[n] + 1, _move_ends[n + 1], _order_ends[n] + 1, _order_ends[n + 1]
                FROM generate_series(1, entries) AS n) AS entry (n, m1, m2, o1, o2);
END $$;
-- +goose StatementEnd

-- Inserts orders that were decided together. What a sale's orders have in common
-- is given once per sale, and a run of equal carts once; _sale_of and _cart_of
-- point there. The last three arrays may be empty. A reserver passes _seen: a
-- buyer who has gained an order since may be at a limit.
-- +goose StatementBegin
CREATE FUNCTION place_orders(
    _partition integer, _seen bigint, _created_at timestamptz,
    _sales integer[], _sale_ids text[], _statuses text[], _currencies text[], _expiries timestamptz[],
    _sizes integer[], _firsts uuid[], _lasts uuid[], _carts text[],
    _ids uuid[], _sale_of integer[], _cart_of integer[], _buyers text[], _keys text[], _metadata text[], _phases text[], _codes text[]
) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    statuses order_status[] := _statuses;
    carts    json[] := _carts;
BEGIN
    IF (SELECT foreign_seq FROM partitions WHERE id = _partition) > _seen THEN
        PERFORM FROM ledger l, unnest(l.orders) AS gained (id)
        WHERE l.partition = _partition AND l.seq > _seen AND l.kind IN ('revived', 'offered')
          AND (SELECT buyer_id FROM orders WHERE id = gained.id) = ANY (_buyers);
        IF FOUND THEN
            RAISE 'a buyer gained an order meanwhile' USING ERRCODE = 'OS001', HINT = 'stale';
        END IF;
    END IF;

    WITH scheduled AS (
        INSERT INTO deadlines (due_at, sale, size, first_order, last_order)
        SELECT _expiries[s], _sales[s], _sizes[s], _firsts[s], _lasts[s]
        FROM generate_series(1, cardinality(_sales)) AS s WHERE _expiries[s] IS NOT NULL
    )
    INSERT INTO orders (id, sale, sale_id, status, version, currency, created_at, expires_at,
                        buyer_id, idempotency_key, items, metadata, phase, code)
    SELECT id, _sales[s], _sale_ids[s], statuses[s], 1, _currencies[s], _created_at, _expiries[s],
           buyer_id, key, carts[cart], nullif(metadata, '')::json, nullif(phase, ''), nullif(code, '')
    FROM (SELECT unnest(_ids), unnest(_sale_of), unnest(_cart_of), unnest(_buyers), unnest(_keys),
                 unnest(_metadata), unnest(_phases), unnest(_codes))
        AS o (id, s, cart, buyer_id, key, metadata, phase, code);
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION update_orders(
    _ids uuid[], _statuses text[], _versions integer[], _expires_at timestamptz[],
    _references text[], _items text[], _histories text[], _history_of integer[]
) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off AS $$
DECLARE
    histories json[] := _histories;
BEGIN
    WITH updated AS (
        UPDATE orders o
        SET status = n.status::order_status, version = n.version, expires_at = n.expires_at,
            payment_reference = nullif(n.reference, ''), items = coalesce(nullif(n.items, '')::json, o.items),
            history = histories[n.history]
        FROM unnest(_ids, _statuses, _versions, _expires_at, _references, _items, _history_of)
            AS n (id, status, version, expires_at, reference, items, history)
        WHERE o.id = n.id
        RETURNING o.id, o.sale, o.status, o.expires_at
    )
    INSERT INTO deadlines (due_at, sale, size, first_order, last_order)
    SELECT expires_at, sale, 1, id, id FROM updated WHERE status = 'held';
END $$;
-- +goose StatementEnd

-- Time stands still for holds while no gateway is there to confirm them.
CREATE VIEW due_deadlines AS SELECT * FROM deadlines WHERE due_at <= (SELECT confirmable_at FROM installation);

-- Takes a partition's earliest deadlines, for about so many orders. Deleting the
-- rows is the claim; a rollback puts them back.
-- +goose StatementBegin
CREATE FUNCTION claim_deadlines(_partition integer, _orders integer) RETURNS SETOF deadlines LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    own integer[] := ARRAY(SELECT ref FROM sales WHERE partition = _partition);
BEGIN
    RETURN QUERY
    WITH claimed AS (
        SELECT id, due_at, size FROM due_deadlines WHERE sale = ANY (own) ORDER BY due_at LIMIT _orders FOR UPDATE SKIP LOCKED
    )
    DELETE FROM deadlines WHERE id = ANY (ARRAY(
        SELECT id FROM (SELECT id, sum(size) OVER (ORDER BY due_at, id) - size AS before FROM claimed) AS c WHERE before < _orders))
    RETURNING *;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION overdue_orders(_firsts uuid[], _lasts uuid[], _due_at timestamptz[]) RETURNS SETOF orders LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_memoize = off SET jit = off AS $$
BEGIN
    RETURN QUERY
    SELECT o.* FROM unnest(_firsts, _lasts, _due_at) AS d (first, last, due_at),
    LATERAL (SELECT * FROM orders WHERE id BETWEEN d.first AND d.last OFFSET 0) AS o
    WHERE status = 'held' AND expires_at <= d.due_at;
END $$;
-- +goose StatementEnd

-- Takes uses of codes or, where negative, returns them.
-- +goose StatementBegin
CREATE FUNCTION use_codes(_sales integer[], _codes text[], _uses bigint[]) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off AS $$
DECLARE
    used integer;
BEGIN
    UPDATE codes c SET uses = c.uses + u.uses
    FROM unnest(_sales, _codes, _uses) AS u (sale, code, uses)
    WHERE c.sale = u.sale AND c.code = u.code
      AND (u.uses <= 0 OR NOT c.revoked AND c.uses + u.uses <= c.max_uses);
    GET DIAGNOSTICS used = ROW_COUNT;
    IF used <> cardinality(_codes) THEN
        RAISE 'a code is spent or revoked' USING ERRCODE = 'OS001', HINT = 'stock';
    END IF;
END $$;
-- +goose StatementEnd

-- A gateway's heartbeat. After a silence in which the shop could not confirm,
-- it puts off the holds that were running, so that late confirms find them.
-- +goose StatementBegin
CREATE FUNCTION gateway_alive(_silence interval, _grace interval) RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    last timestamptz;
BEGIN
    PERFORM harden();
    SELECT confirmable_at INTO last FROM installation FOR UPDATE;
    IF last < now() - _silence THEN
        UPDATE deadlines SET due_at = now() + _grace WHERE due_at < now() + _grace AND size > 0;
    ELSE
        -- Losing a heartbeat in a crash only makes the silence look longer.
        PERFORM set_config('synchronous_commit', 'off', true);
    END IF;
    UPDATE installation SET confirmable_at = greatest(confirmable_at, clock_timestamp());
    RETURN clock_timestamp();
END $$;
-- +goose StatementEnd

-- Numbers the buyers who have no place yet. The caller holds the room's row.
-- +goose StatementBegin
CREATE FUNCTION join_room(_sale integer, _buyers text[], _capacity bigint) RETURNS bigint LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    before bigint := (SELECT joined FROM rooms WHERE sale = _sale);
    added  bigint;
BEGIN
    INSERT INTO places (sale, buyer_id, arrival)
    SELECT _sale, asked, before + row_number() OVER () FROM unnest(_buyers) AS asked
    WHERE NOT EXISTS (SELECT FROM places WHERE sale = _sale AND buyer_id = asked OFFSET 0)
    LIMIT _capacity - before;
    GET DIAGNOSTICS added = ROW_COUNT;
    UPDATE rooms SET joined = before + added WHERE sale = _sale;
    RETURN before + added;
END $$;
-- +goose StatementEnd
