# Fans with a code buy first, up to a cap; then everyone buys what is left.
#   onsale sale apply examples/fan-presale.yaml
#   onsale code import fan-presale examples/fan-codes.csv --phase fans
id: fan-presale
name: Arena tour, opening night
currency: GBP
hold_seconds: 600
max_per_buyer: 4 # over both phases
max_holds_per_buyer: 5

# The presale runs from now. Move both times to open the general sale.
phases:
  - id: fans
    ends_at: 2040-05-03T10:00:00+01:00
    requires_code: true
    max_units: 3000
  - id: general
    starts_at: 2040-05-03T10:00:00+01:00

waitlist:
  offer_seconds: 3600

pools:
  - id: seats
    stock: 8000

skus:
  - { sku: seated, name: Seated, pool: seats, price: 7500 }
  - { sku: seated-under-16, name: "Seated, under 16", pool: seats, price: 4000 }
  - { sku: standing, name: Standing, stock: 4000, price: 6500 }
