-- $1 to $6 are the order, $7 the SKU and $8 the quantity.
WITH earlier AS (
    SELECT id, items, created_at FROM orders WHERE sale = $2 AND buyer_id = $3 AND key = $4
), free AS (
    SELECT ctid FROM units WHERE sale = $2 AND sku = $7 AND NOT EXISTS (SELECT FROM earlier)
    ORDER BY serial LIMIT $8 FOR UPDATE SKIP LOCKED
), whole AS (
    SELECT array_agg(ctid) AS picked FROM free HAVING count(*) = $8
), taken AS (
    DELETE FROM units WHERE ctid = ANY ((SELECT picked FROM whole)::tid[])
), placed AS (
    INSERT INTO orders SELECT $1, $2, $3, $4, $5, $6 FROM whole RETURNING id
)
SELECT id, NULL::json, NULL::timestamptz FROM placed
UNION ALL
SELECT * FROM earlier
