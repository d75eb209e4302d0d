-- $1 to $6 are the order, $7 the SKUs and $8 their quantities. One UPDATE could
-- take part of a cart and lock in any order, so the rows are locked first.
WITH earlier AS (
    SELECT id, items, created_at FROM orders WHERE sale = $2 AND buyer_id = $3 AND key = $4
), enough AS (
    SELECT sku, quantity
    FROM unnest($7::text[], $8::integer[]) AS line (sku, quantity) JOIN stock USING (sku)
    WHERE sale = $2 AND available >= quantity AND NOT EXISTS (SELECT FROM earlier)
    ORDER BY sku FOR NO KEY UPDATE OF stock
), whole AS (
    SELECT FROM enough HAVING count(*) = cardinality($7)
), taken AS (
    UPDATE stock SET available = available - quantity
    FROM enough, whole WHERE sale = $2 AND stock.sku = enough.sku
), placed AS (
    INSERT INTO orders SELECT $1, $2, $3, $4, $5, $6 FROM whole RETURNING id
)
SELECT id, NULL::json, NULL::timestamptz FROM placed
UNION ALL
SELECT * FROM earlier
