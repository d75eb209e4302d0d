-- $1 to $6 are the order, $7 the SKUs and $8 their quantities.
WITH earlier AS (
    SELECT id, items, created_at FROM orders WHERE sale = $2 AND buyer_id = $3 AND key = $4
), line AS (
    SELECT * FROM unnest($7::text[], $8::integer[]) AS line (sku, quantity)
    WHERE NOT EXISTS (SELECT FROM earlier)
), whole AS (
    SELECT array_agg(free.ctid) AS picked
    FROM line, LATERAL (
        SELECT ctid FROM units WHERE sale = $2 AND sku = line.sku
        ORDER BY serial LIMIT line.quantity FOR UPDATE SKIP LOCKED
    ) AS free
    HAVING count(*) = (SELECT sum(quantity) FROM line)
), taken AS (
    DELETE FROM units WHERE ctid = ANY ((SELECT picked FROM whole)::tid[])
), placed AS (
    INSERT INTO orders SELECT $1, $2, $3, $4, $5, $6 FROM whole RETURNING id
)
SELECT id, NULL::json, NULL::timestamptz FROM placed
UNION ALL
SELECT * FROM earlier
