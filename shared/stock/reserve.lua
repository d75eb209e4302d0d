-- Serves one batch of carts, in order, each whole or not at all.
--
-- KEYS[1]  The partition's hash: one available count per pool, "stamp", and
--          "took", the stamp of the last call in which a cart got anything.
-- ARGV[1]  The stamp that the last call left, or "" to start afresh.
-- ARGV[2]  The stamp to leave.
-- ARGV[3]  JSON; every member is a flat array of integers:
--   load        pool, count, ...   pools that the hash does not have yet
--   moved       pool, change, ...  what others did to pools that it has
--   pools       the counters that the carts number from 0
--   allowances  further counters, given by value and not kept
--   carts       for each cart: n, then n times counter, amount
--
-- Returns each pool's count before the first cart and then, for each cart, how
-- many counters it fell short of, followed by those.
--
-- Scripts are not rolled back, so this one writes only when nothing can fail.

local key = KEYS[1]
local fresh = ARGV[1] == ''
if not fresh and redis.call('HGET', key, 'stamp') ~= ARGV[1] then
  return redis.error_reply('DIVERGED the stamp is not the one that the last batch left')
end

local batch = cjson.decode(ARGV[3])
local counts, stored = {}, {}

local function count(pool)
  if not counts[pool] then
    stored[pool] = not fresh and tonumber(redis.call('HGET', key, string.format('%d', pool)))
    counts[pool] = stored[pool] or error({err = 'DIVERGED a count is missing or not a number'})
  end
  return counts[pool]
end

for i = 1, #batch.load, 2 do
  counts[batch.load[i]] = batch.load[i + 1]
end
for i = 1, #batch.moved, 2 do
  counts[batch.moved[i]] = count(batch.moved[i]) + batch.moved[i + 1]
end

local pools, carts = batch.pools, batch.carts
local left, reply = {}, {}
for i, pool in ipairs(pools) do
  left[i] = count(pool)
  reply[i] = left[i]
end
for i, allowance in ipairs(batch.allowances) do
  left[#pools + i] = allowance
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
for i, pool in ipairs(pools) do
  counts[pool] = left[i]
end

if fresh then
  redis.call('UNLINK', key)
end
local fields = took and {'stamp', ARGV[2], 'took', ARGV[2]} or {'stamp', ARGV[2]}
for pool, available in pairs(counts) do
  if available ~= stored[pool] then
    -- unpack takes about 8,000 values at most.
    if #fields >= 4000 then
      redis.call('HSET', key, unpack(fields))
      fields = {}
    end
    fields[#fields + 1] = string.format('%d', pool)
    fields[#fields + 1] = string.format('%d', available)
  end
end
redis.call('HSET', key, unpack(fields))
redis.call('EXPIRE', key, 3600)
return reply
