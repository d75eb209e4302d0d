-- Serves one batch of carts, in order, each whole or not at all.
--
-- KEYS[1]  The partition's hash: one available count per pool, "stamp", and
--          "took", the stamp of the last call in which a cart got anything.
-- ARGV[1]  The stamp that the last call left, or "" to start afresh.
-- ARGV[2]  The stamp to leave.
-- ARGV[3]  JSON:
--   pools   the fields of the first counters, which the carts number from 0
--   counts  what each counter starts at, or -1 for what the hash has; those
--           past the pools are allowances, and are not kept
--   moved   by field, what others did to the counts that the hash has
--   carts   for each cart: n, then n times counter, amount
--
-- Returns the counts that it was asked to find, and then, for each cart, how
-- many counters it fell short of, followed by those.
--
-- Scripts are not rolled back, so this one writes only when nothing can fail.

local key = KEYS[1]
local fresh = ARGV[1] == ''
if not fresh and redis.call('HGET', key, 'stamp') ~= ARGV[1] then
  return redis.error_reply('DIVERGED the stamp is not the one that the last batch left')
end

local batch = cjson.decode(ARGV[3])
local pools, left, moved, carts = batch.pools, batch.counts, batch.moved, batch.carts
local stored, reply = {}, {}

local function find(pool)
  return tonumber(redis.call('HGET', key, pool)) or error({err = 'DIVERGED a count is missing or not a number'})
end

for i, pool in ipairs(pools) do
  if left[i] < 0 then
    stored[i] = find(pool)
    left[i], moved[pool] = stored[i] + (moved[pool] or 0), nil
    reply[#reply + 1] = left[i]
  end
end
for pool, change in pairs(moved) do
  moved[pool] = find(pool) + change
end

local at, size, took = 1, #reply, false
while carts[at] do
  local last, head = at + 2 * carts[at], size + 1
  size = head
  for i = at + 1, last, 2 do
    if left[carts[i] + 1] < carts[i + 1] then
      size = size + 1
      reply[size] = carts[i]
    end
  end
  reply[head] = size - head
  if size == head then
    took = true
    for i = at + 1, last, 2 do
      left[carts[i] + 1] = left[carts[i] + 1] - carts[i + 1]
    end
  end
  at = last + 1
end

if fresh then
  redis.call('UNLINK', key)
end
local fields = took and {'stamp', ARGV[2], 'took', ARGV[2]} or {'stamp', ARGV[2]}
local n = #fields
local function store(pool, count)
  -- unpack takes about 8,000 values at most.
  if n >= 4000 then
    redis.call('HSET', key, unpack(fields))
    fields, n = {}, 0
  end
  fields[n + 1], fields[n + 2], n = pool, string.format('%d', count), n + 2
end
for i, pool in ipairs(pools) do
  if left[i] ~= stored[i] then
    store(pool, left[i])
  end
end
for pool, count in pairs(moved) do
  store(pool, count)
end
redis.call('HSET', key, unpack(fields))
redis.call('EXPIRE', key, 3600)
return reply
