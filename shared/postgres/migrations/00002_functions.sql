-- The statements on the path of an order are functions, so that their plans
-- are kept by the server, also behind a transaction pooler. Each rules out the
-- plans that are good for an empty table and ruinous a minute into a sale.
-- A failed guard raises SQLSTATE OS001 with the guard's name as its hint.

-- +goose Up

-- Settings that the promises need, made per transaction to survive a pooler.
-- +goose StatementBegin
CREATE FUNCTION harden() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('lock_timeout', '3s', true),
            set_config('idle_in_transaction_session_timeout', '3s', true);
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

-- What the reserver must know before it decides a batch.
-- +goose StatementBegin
CREATE FUNCTION read_partition(
    _partition integer, _seen bigint, _sales integer[], _envelopes uuid[],
    OUT now timestamptz, OUT ledger_seq bigint, OUT revisions bigint[], OUT decided uuid[],
    OUT moved_pools bigint[], OUT moved_by bigint[]
) LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    SELECT clock_timestamp(), p.ledger_seq,
           ARRAY(SELECT (SELECT revision FROM sales WHERE ref = asked) FROM unnest(_sales) AS asked),
           ARRAY(SELECT envelope FROM outcomes WHERE envelope = ANY (_envelopes))
    INTO now, ledger_seq, revisions, decided
    FROM partitions p WHERE id = _partition;

    SELECT array_agg(pool), array_agg(available) INTO moved_pools, moved_by
    FROM (SELECT pool, sum(available) AS available FROM ledger_moves
          WHERE partition = _partition AND seq > _seen AND batch IS NULL AND available <> 0
          GROUP BY pool) AS unseen;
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

-- Advances the partition past a batch, if all that the batch rests on still
-- holds. Returns how long it waited for the lock.
-- +goose StatementBegin
CREATE FUNCTION begin_batch(
    _partition integer, _batch uuid, _epoch bigint, _from bigint, _from_time bigint, _to bigint, _to_time bigint,
    _seen bigint, _sales integer[], _revisions bigint[], _pools bigint[], _counts bigint[]
) RETURNS float8 LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    waited float8 := (lock_partition(_partition)).waited;
    was    partitions;
    wrong  record;
BEGIN
    SELECT * INTO STRICT was FROM partitions WHERE id = _partition;
    IF was.batch = _batch THEN
        RAISE 'batch is already committed' USING ERRCODE = 'OS000';
    ELSIF was.epoch <> _epoch THEN
        RAISE 'epoch is %, not %', was.epoch, _epoch USING ERRCODE = 'OS001', HINT = 'epoch';
    ELSIF (was.cursor, was.cursor_time) <> (_from, _from_time) THEN
        RAISE 'cursor is %, not %', was.cursor, _from USING ERRCODE = 'OS001', HINT = 'cursor';
    END IF;
    UPDATE partitions SET cursor = _to, cursor_time = _to_time, batch = _batch WHERE id = _partition;

    PERFORM FROM unnest(_sales, _revisions) AS used (sale, revision)
    WHERE used.revision IS DISTINCT FROM (SELECT revision FROM sales WHERE ref = used.sale);
    IF FOUND THEN
        RAISE 'a sale was changed meanwhile' USING ERRCODE = 'OS001', HINT = 'stale';
    END IF;

    SELECT * INTO wrong FROM (
        SELECT redis.pool, redis.available + coalesce(unseen.available, 0) AS theirs,
               (SELECT available FROM pools WHERE id = redis.pool) AS ours
        FROM unnest(_pools, _counts) AS redis (pool, available)
        LEFT JOIN (SELECT pool, sum(available)::bigint AS available FROM ledger_moves
                   WHERE partition = _partition AND seq > _seen GROUP BY pool) AS unseen USING (pool)
    ) AS compared WHERE theirs IS DISTINCT FROM ours LIMIT 1;
    IF FOUND THEN
        RAISE 'pool % has % available, Redis says %', wrong.pool, wrong.ours, wrong.theirs
            USING ERRCODE = 'OS001', HINT = 'drift';
    END IF;
    RETURN waited;
END $$;
-- +goose StatementEnd

-- The one way in which stock moves. The caller holds the partition, and has
-- summed the moves so that no pool appears twice.
-- +goose StatementBegin
CREATE FUNCTION post_entry(
    _partition integer, _batch uuid, _sale integer, _kind text, _role text, _reason text, _key text,
    _pools bigint[], _stock bigint[], _held bigint[], _sold bigint[], _orders uuid[], _versions integer[]
) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off AS $$
DECLARE
    moved integer;
BEGIN
    UPDATE pools p
    SET stock = p.stock + m.stock, held = p.held + m.held, sold = p.sold + m.sold,
        available = p.available + m.stock - m.held - m.sold
    FROM unnest(_pools, _stock, _held, _sold) AS m (pool, stock, held, sold)
    WHERE p.id = m.pool AND p.available >= m.held + m.sold - m.stock;
    GET DIAGNOSTICS moved = ROW_COUNT;
    IF moved <> cardinality(_pools) THEN
        RAISE 'a pool has too few units' USING ERRCODE = 'OS001', HINT = 'stock';
    END IF;

    PERFORM append_entry(_partition, _batch, _sale, _kind, _role, _reason, _key,
                         _pools, _stock, _held, _sold, _orders, _versions);
END $$;
-- +goose StatementEnd

-- Writes the ledger alone. Only a repair has reason to call it directly.
-- +goose StatementBegin
CREATE FUNCTION append_entry(
    _partition integer, _batch uuid, _sale integer, _kind text, _role text, _reason text, _key text,
    _pools bigint[], _stock bigint[], _held bigint[], _sold bigint[], _orders uuid[], _versions integer[]
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH next AS (UPDATE partitions SET ledger_seq = ledger_seq + 1 WHERE id = _partition RETURNING ledger_seq)
    INSERT INTO ledger (partition, seq, at, batch, sale, kind, role, reason, key,
                        pools, stock, held, sold, size, orders, versions)
    SELECT _partition, ledger_seq, clock_timestamp(), _batch, _sale, _kind, _role, _reason, nullif(_key, ''),
           _pools, _stock, _held, _sold, cardinality(_orders), _orders, _versions
    FROM next;
END $$;
-- +goose StatementEnd

-- Inserts orders that were decided together for one sale, ids ascending. A
-- reserver passes _seen: a buyer who has gained an order since may be at a limit.
-- +goose StatementBegin
CREATE FUNCTION place_orders(
    _sale integer, _seen bigint, _status text, _currency text, _created_at timestamptz, _expires_at timestamptz,
    _ids uuid[], _buyers text[], _keys text[], _items text[], _metadata text[], _phases text[], _codes text[]
) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    new_status order_status := _status;
BEGIN
    PERFORM FROM ledger l, unnest(l.orders) AS gained (id)
    WHERE l.sale = _sale AND l.seq > _seen AND l.kind IN ('revived', 'offered')
      AND (SELECT buyer_id FROM orders WHERE id = gained.id) = ANY (_buyers);
    IF FOUND THEN
        RAISE 'a buyer gained an order meanwhile' USING ERRCODE = 'OS001', HINT = 'stale';
    END IF;

    INSERT INTO orders (id, sale, status, version, currency, created_at, expires_at,
                        buyer_id, idempotency_key, items, metadata, phase, code)
    SELECT id, _sale, new_status, 1, _currency, _created_at, _expires_at,
           buyer_id, key, items::json, nullif(metadata, '')::json, nullif(phase, ''), nullif(code, '')
    FROM (SELECT unnest(_ids), unnest(_buyers), unnest(_keys), unnest(_items),
                 unnest(_metadata), unnest(_phases), unnest(_codes))
        AS o (id, buyer_id, key, items, metadata, phase, code);

    IF _expires_at IS NOT NULL THEN
        INSERT INTO deadlines (due_at, sale, size, first_order, last_order)
        VALUES (_expires_at, _sale, cardinality(_ids), _ids[1], _ids[cardinality(_ids)]);
    END IF;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION update_orders(
    _ids uuid[], _statuses text[], _versions integer[], _expires_at timestamptz[],
    _references text[], _items text[], _histories text[]
) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off AS $$
BEGIN
    WITH updated AS (
        UPDATE orders o
        SET status = n.status::order_status, version = n.version, expires_at = n.expires_at,
            payment_reference = nullif(n.reference, ''), items = n.items::json, history = n.history::json
        FROM unnest(_ids, _statuses, _versions, _expires_at, _references, _items, _histories)
            AS n (id, status, version, expires_at, reference, items, history)
        WHERE o.id = n.id
        RETURNING o.id, o.sale, o.status, o.expires_at
    )
    INSERT INTO deadlines (due_at, sale, size, first_order, last_order)
    SELECT expires_at, sale, 1, id, id FROM updated WHERE status = 'held';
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
