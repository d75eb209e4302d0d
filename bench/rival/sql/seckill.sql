INSERT INTO orders
SELECT * FROM unnest($1::uuid[], $2::text[], $3::text[], $4::text[], $5::json[], $6::timestamptz[])
ON CONFLICT (id) DO NOTHING
