# A drop: a waiting room, one pair each, and a wait-list for pairs that come back.
#   onsale sale apply examples/sneaker-drop.yaml
#   onsale queue status sneaker-drop
id: sneaker-drop
name: Court Classic, moss green
currency: EUR

# Set this ahead, and everyone who joins before then is shuffled. Without it the
# room is open at once, and buyers are let in as they arrive.
# starts_at: 2035-06-01T09:00:00+02:00

hold_seconds: 300
max_per_buyer: 1
max_holds_per_buyer: 2 # a hold that lapses can be tried once more

waiting_room:
  admit_per_minute: 600
  pass_seconds: 300

waitlist:
  offer_seconds: 900

skus:
  - { sku: eu-40, name: Size 40, stock: 60, price: 18000 }
  - { sku: eu-41, name: Size 41, stock: 90, price: 18000 }
  - { sku: eu-42, name: Size 42, stock: 140, price: 18000 }
  - { sku: eu-43, name: Size 43, stock: 130, price: 18000 }
  - { sku: eu-44, name: Size 44, stock: 80, price: 18000 }
