-- KEYS: the sale's stock by SKU, its orders by buyer and key, the queue.
-- ARGV: buyer and key, the order, then SKU and quantity for each line.
-- Returns "sold", "short", or the order that this key made earlier.
local earlier = redis.call('HGET', KEYS[2], ARGV[1])
if earlier then return earlier end

for i = 3, #ARGV, 2 do
  if tonumber(redis.call('HGET', KEYS[1], ARGV[i]) or 0) < tonumber(ARGV[i + 1]) then return 'short' end
end
for i = 3, #ARGV, 2 do
  redis.call('HINCRBY', KEYS[1], ARGV[i], '-' .. ARGV[i + 1])
end
redis.call('HSET', KEYS[2], ARGV[1], ARGV[2])
redis.call('RPUSH', KEYS[3], ARGV[2])
return 'sold'
