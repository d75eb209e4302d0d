-- $1 to $6 are the order, $7 the SKU and $8 the quantity.
WITH earlier AS (
    SELECT id, items, created_at FROM orders WHERE sale = $2 AND buyer_id = $3 AND key = $4
), taken AS (
    UPDATE stock SET available = available - $8
    WHERE sale = $2 AND sku = $7 AND available >= $8 AND NOT EXISTS (SELECT FROM earlier)
    RETURNING 1
), placed AS (
    INSERT INTO orders SELECT $1, $2, $3, $4, $5, $6 FROM taken RETURNING id
)
SELECT id, NULL::json, NULL::timestamptz FROM placed
UNION ALL
SELECT * FROM earlier
