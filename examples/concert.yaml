# The plain case: two ticket types that share one floor, and a poster.
#   onsale sale apply examples/concert.yaml
id: concert
name: Spring concert
currency: USD

# Without these the sale is open from now until you close it.
# starts_at: 2035-03-01T10:00:00+09:00
# ends_at: 2035-03-01T12:00:00+09:00

hold_seconds: 600 # time to pay
max_per_buyer: 4

pools:
  - id: floor
    stock: 5000

skus:
  - sku: adult
    name: Adult ticket
    pool: floor
    price: 6000 # minor units: $60.00
  - sku: child
    name: Child ticket
    pool: floor
    price: 3000
  - sku: poster
    name: Signed poster
    stock: 300
    price: 1900
    max_per_buyer: 1
