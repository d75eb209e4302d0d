-- $1 to $6 are the order, $7 the SKUs, $8 their quantities and $9 their new
-- stamps: the version that was read plus one, or a fencing token.
--
-- A token alone is not enough. A late holder can still write between its
-- successor's read and write, so the stock is checked again too.
WITH current AS (
    SELECT sku, quantity, next
    FROM unnest($7::text[], $8::integer[], $9::bigint[]) AS line (sku, quantity, next) JOIN stock USING (sku)
    WHERE sale = $2 AND stamp < next AND available >= quantity
    ORDER BY sku FOR NO KEY UPDATE OF stock
), whole AS (
    SELECT FROM current HAVING count(*) = cardinality($7)
), taken AS (
    UPDATE stock SET available = available - quantity, stamp = next
    FROM current, whole WHERE sale = $2 AND stock.sku = current.sku
)
INSERT INTO orders SELECT $1, $2, $3, $4, $5, $6 FROM whole RETURNING id
