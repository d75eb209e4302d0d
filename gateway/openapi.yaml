openapi: 3.0.3
info:
  title: onsale
  version: '1'
  description: |
    Sells exactly the stock, in order, once per request, to a crowd that arrives at once.

    Money is in minor units. Times are RFC 3339 with an offset. Limits on text count bytes of UTF-8, and text
    cannot hold control characters. An unknown field is an error. A body can be 32 KiB, except for a sale or a
    batch of codes.
servers:
  - url: /
tags:
  - {name: Orders, description: Placing and reading orders.}
  - {name: Payment, description: "From hold to paid. These calls need only PostgreSQL, and are safe to repeat."}
  - {name: Sales, description: Sales and their stock.}
  - {name: Fair access, description: "The waiting room, presale codes and the wait-list."}
  - {name: Events, description: The feed and webhooks.}
  - {name: Operations, description: For the operator and the console.}
  - {name: Health, description: For load balancers and supervisors.}

paths:
  /v1/sales/{sale}/orders:
    post:
      operationId: placeOrder
      tags: [Orders]
      summary: Place an order
      description: >-
        The cart is all-or-nothing, and attempts are decided in the order they were queued. An order or a
        refusal is final. After a 429, a 503 or a dropped connection the result is unknown: send the same
        request with the same key.
      security: [{buyerToken: []}, {shopKey: []}, {adminKey: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
        - {$ref: '#/components/parameters/idempotencyKey'}
        - {$ref: '#/components/parameters/admissionPass'}
        - {name: Prefer, in: header, description: "`wait=N` waits N seconds (5 by default, 30 at most) for the verdict; `respond-async` does not wait.", schema: {type: string}}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Cart'}}}
      responses:
        '201':
          description: The order, committed. A retry gets the same order as it stands now.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            Idempotent-Replayed: {$ref: '#/components/headers/Idempotent-Replayed'}
          content: {application/json: {schema: {$ref: '#/components/schemas/Order'}}}
        '202': {$ref: '#/components/responses/Pending'}
        '403': {$ref: '#/components/responses/NotAdmitted'}
        '409': {$ref: '#/components/responses/Refused'}
        '422': {$ref: '#/components/responses/Unprocessable'}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listOrders
      tags: [Orders]
      summary: List a sale's orders
      description: Oldest first. A buyer's token lists that buyer's orders only.
      security: [{buyerToken: []}, {shopKey: []}, {adminKey: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
        - {$ref: '#/components/parameters/limit'}
        - {$ref: '#/components/parameters/cursor'}
        - {name: status, in: query, description: "Only orders in this status.", schema: {$ref: '#/components/schemas/Status'}}
        - {$ref: '#/components/parameters/buyerFilter'}
        - {$ref: '#/components/parameters/paymentReference'}
        - {$ref: '#/components/parameters/skuFilter'}
        - {$ref: '#/components/parameters/createdAfter'}
        - {$ref: '#/components/parameters/createdBefore'}
      responses:
        '200':
          description: A page of orders.
          content: {application/json: {schema: {$ref: '#/components/schemas/Orders'}}}
        default: {$ref: '#/components/responses/Failure'}

  /v1/attempts/{attempt}:
    get:
      operationId: lookUpAttempt
      tags: [Orders]
      summary: Follow a 202
      description: The path is the Location of a 202, and is good for 7 days.
      security: [{buyerToken: []}, {shopKey: []}, {adminKey: []}]
      parameters:
        - {name: attempt, in: path, required: true, schema: {type: string}}
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '202': {$ref: '#/components/responses/Pending'}
        '403': {$ref: '#/components/responses/NotAdmitted'}
        '409': {$ref: '#/components/responses/Refused'}
        '410':
          description: >-
            `attempt_lost`: the queue lost the attempt and no order came of it. Send it again.
          content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}
        '422': {$ref: '#/components/responses/Unprocessable'}
        default: {$ref: '#/components/responses/Failure'}

  /v1/orders/{id}:
    get:
      operationId: getOrder
      tags: [Orders]
      summary: Read an order
      description: Another buyer's order is a 404.
      security: [{buyerToken: []}, {shopKey: []}, {adminKey: []}]
      parameters:
        - {$ref: '#/components/parameters/order'}
      responses:
        '200': {$ref: '#/components/responses/Order'}
        default: {$ref: '#/components/responses/Failure'}

  /v1/orders/{id}/history:
    get:
      operationId: getOrderHistory
      tags: [Orders]
      summary: Read an order's history
      security: [{buyerToken: []}, {shopKey: []}, {adminKey: []}]
      parameters:
        - {$ref: '#/components/parameters/order'}
      responses:
        '200':
          description: Every version of the order, oldest first.
          content: {application/json: {schema: {$ref: '#/components/schemas/History'}}}
        default: {$ref: '#/components/responses/Failure'}

  /v1/orders/{id}/confirm:
    post:
      operationId: confirmOrder
      tags: [Payment]
      summary: Record a payment
      description: >-
        A held order becomes confirmed. An expired one is revived if the stock and the buyer's limit allow. A
        repeat changes nothing.
      security: [{shopKey: []}, {adminKey: []}]
      parameters:
        - {$ref: '#/components/parameters/order'}
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Payment'}}}
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '409':
          description: >-
            `hold_expired`: the units are gone for good, so refund the payment. `already_paid`: the order was
            paid under another reference. `invalid_transition`: it was cancelled or refunded.
          content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}
        default: {$ref: '#/components/responses/Failure'}

  /v1/orders/{id}/cancel:
    post:
      operationId: cancelOrder
      tags: [Payment]
      summary: Cancel an unpaid order
      description: >-
        A held or expired order becomes cancelled, and its units are on sale again by the time the call
        returns. A buyer cannot cancel once the shop has extended the hold.
      security: [{buyerToken: []}, {shopKey: []}, {adminKey: []}]
      parameters:
        - {$ref: '#/components/parameters/order'}
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Cancellation'}}}
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '409': {$ref: '#/components/responses/InvalidTransition'}
        default: {$ref: '#/components/responses/Failure'}

  /v1/orders/{id}/extend:
    post:
      operationId: extendOrder
      tags: [Payment]
      summary: Keep a hold while a payment is under way
      description: It never shortens the hold. From then on the buyer cannot cancel.
      security: [{shopKey: []}, {adminKey: []}]
      parameters:
        - {$ref: '#/components/parameters/order'}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Extension'}}}
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '409': {$ref: '#/components/responses/InvalidTransition'}
        default: {$ref: '#/components/responses/Failure'}

  /v1/orders/{id}/refund:
    post:
      operationId: refundOrder
      tags: [Payment]
      summary: Refund all or part of a paid order
      description: The order stays confirmed until its last unit is refunded.
      security: [{shopKey: []}, {adminKey: []}]
      parameters:
        - {$ref: '#/components/parameters/order'}
        - {name: Idempotency-Key, in: header, description: "Required with `items`.", schema: {$ref: '#/components/schemas/Key'}}
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Refund'}}}
      responses:
        '200': {$ref: '#/components/responses/Order'}
        '409': {$ref: '#/components/responses/InvalidTransition'}
        '422': {$ref: '#/components/responses/Unprocessable'}
        default: {$ref: '#/components/responses/Failure'}

  /v1/sales/{sale}/holds/extend:
    post:
      operationId: extendHolds
      tags: [Payment]
      summary: Extend a page of holds
      description: For when the payment provider is down. Call again with `next_cursor` until there is none.
      security: [{adminKey: []}, {session: [], console: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
        - {$ref: '#/components/parameters/limit'}
        - {$ref: '#/components/parameters/cursor'}
        - {$ref: '#/components/parameters/buyerFilter'}
        - {$ref: '#/components/parameters/paymentReference'}
        - {$ref: '#/components/parameters/skuFilter'}
        - {$ref: '#/components/parameters/createdAfter'}
        - {$ref: '#/components/parameters/createdBefore'}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Extension'}}}
      responses:
        '200': {$ref: '#/components/responses/Changed'}
        default: {$ref: '#/components/responses/Failure'}

  /v1/sales/{sale}/holds/cancel:
    post:
      operationId: cancelHolds
      tags: [Payment]
      summary: Cancel a page of holds
      description: >-
        Listing orders with the same filters and `status=held` is its dry run. Call again with `next_cursor`
        until there is none.
      security: [{adminKey: []}, {session: [], console: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
        - {$ref: '#/components/parameters/limit'}
        - {$ref: '#/components/parameters/cursor'}
        - {$ref: '#/components/parameters/buyerFilter'}
        - {$ref: '#/components/parameters/paymentReference'}
        - {$ref: '#/components/parameters/skuFilter'}
        - {$ref: '#/components/parameters/createdAfter'}
        - {$ref: '#/components/parameters/createdBefore'}
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Cancellation'}}}
      responses:
        '200': {$ref: '#/components/responses/Changed'}
        default: {$ref: '#/components/responses/Failure'}

  /v1/sales:
    get:
      operationId: listSales
      tags: [Sales]
      summary: List sales
      security: [{shopKey: []}, {adminKey: []}]
      parameters:
        - {$ref: '#/components/parameters/limit'}
        - {$ref: '#/components/parameters/cursor'}
        - {name: id, in: query, description: "Only this sale.", schema: {type: string}}
      responses:
        '200':
          description: A page of sales, newest first.
          content: {application/json: {schema: {$ref: '#/components/schemas/Sales'}}}
        default: {$ref: '#/components/responses/Failure'}

  /v1/sales/{sale}:
    get:
      operationId: getSale
      tags: [Sales]
      summary: Read a sale
      description: >-
        With a key, the reply is fresh and has counts and an ETag. Anyone else gets the public view, which can
        be cached for a second and tells only each SKU's availability.
      security: [{}, {shopKey: []}, {adminKey: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
        - {name: sku, in: query, description: "Only these SKUs.", schema: {type: array, items: {type: string}}}
        - {name: search, in: query, description: "With a key: only SKUs whose id or name contains this.", schema: {type: string}}
        - {name: offset, in: query, description: "With a key: SKUs to skip.", schema: {$ref: '#/components/schemas/Count'}}
        - {name: limit, in: query, description: "With a key: the most SKUs to return.", schema: {$ref: '#/components/schemas/Count'}}
      responses:
        '200': {$ref: '#/components/responses/Sale'}
        '422': {$ref: '#/components/responses/Unprocessable'}
        default: {$ref: '#/components/responses/Failure'}
    put:
      operationId: putSale
      tags: [Sales]
      summary: Create or change a sale
      description: >-
        SKUs that are left out stay. A lower limit or a new price spares existing orders. A sale as read with
        a key can be edited and sent back. The body can be 96 MiB; the reply shows the first 1,000 SKUs.
      security: [{adminKey: []}, {session: [], console: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
        - {name: If-Match, in: header, description: "The sale's ETag, or `*`. Required to change a sale.", schema: {type: string}}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/SaleEdit'}}}
      responses:
        '200': {$ref: '#/components/responses/Sale'}
        '201':
          description: The new sale.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
            Location: {$ref: '#/components/headers/Location'}
          content: {application/json: {schema: {$ref: '#/components/schemas/Sale'}}}
        '409': {$ref: '#/components/responses/StockInUse'}
        '412':
          description: >-
            `version_conflict`: the sale has changed since it was read.
          content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}
        '428':
          description: >-
            `version_required`: the sale exists, so If-Match is needed.
          content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}
        default: {$ref: '#/components/responses/Failure'}

  /v1/sales/{sale}/pause:
    post:
      operationId: pauseSale
      tags: [Sales]
      summary: Pause a sale
      description: Queued attempts are refused too. Payments still confirm.
      security: [{adminKey: []}, {session: [], console: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
      responses:
        '200': {$ref: '#/components/responses/Sale'}
        '409': {$ref: '#/components/responses/InvalidTransition'}
        default: {$ref: '#/components/responses/Failure'}

  /v1/sales/{sale}/resume:
    post:
      operationId: resumeSale
      tags: [Sales]
      summary: Resume a sale
      security: [{adminKey: []}, {session: [], console: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
      responses:
        '200': {$ref: '#/components/responses/Sale'}
        '409': {$ref: '#/components/responses/InvalidTransition'}
        default: {$ref: '#/components/responses/Failure'}

  /v1/sales/{sale}/close:
    post:
      operationId: closeSale
      tags: [Sales]
      summary: Close a sale
      description: Closing is final. Queued attempts are refused too. Payments still confirm.
      security: [{adminKey: []}, {session: [], console: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
      responses:
        '200': {$ref: '#/components/responses/Sale'}
        default: {$ref: '#/components/responses/Failure'}

  /v1/sales/{sale}/stock:
    post:
      operationId: adjustStock
      tags: [Sales]
      summary: Add or remove stock
      security: [{adminKey: []}, {session: [], console: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
        - {$ref: '#/components/parameters/idempotencyKey'}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Adjustment'}}}
      responses:
        '200':
          description: The pool as it stands now.
          content: {application/json: {schema: {$ref: '#/components/schemas/Pool'}}}
        '409': {$ref: '#/components/responses/StockInUse'}
        '422': {$ref: '#/components/responses/Unprocessable'}
        default: {$ref: '#/components/responses/Failure'}

  /v1/sales/{sale}/ledger:
    get:
      operationId: getLedger
      tags: [Sales]
      summary: Read the history of stock
      security: [{shopKey: []}, {adminKey: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
        - {$ref: '#/components/parameters/limit'}
        - {$ref: '#/components/parameters/cursor'}
        - {name: sku, in: query, description: "Only moves of this SKU's pool.", schema: {type: string}}
        - {name: kind, in: query, description: "Only moves of this kind.", schema: {$ref: '#/components/schemas/LedgerKind'}}
      responses:
        '200':
          description: A page of moves, newest first.
          content: {application/json: {schema: {$ref: '#/components/schemas/Ledger'}}}
        '422': {$ref: '#/components/responses/Unprocessable'}
        default: {$ref: '#/components/responses/Failure'}

  /v1/sales/{sale}/activity:
    get:
      operationId: getActivity
      tags: [Sales]
      summary: Count recent attempts
      security: [{shopKey: []}, {adminKey: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
      responses:
        '200':
          description: The last two minutes across all gateways, oldest first.
          content: {application/json: {schema: {$ref: '#/components/schemas/Activity'}}}
        default: {$ref: '#/components/responses/Failure'}

  /v1/sales/{sale}/queue:
    post:
      operationId: joinQueue
      tags: [Fair access]
      summary: Join the waiting room
      description: >-
        A buyer has one place, and joining again returns it. Those who join before the opening are shuffled;
        later ones follow in order.
      security: [{buyerToken: []}, {shopKey: []}, {adminKey: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
        - {$ref: '#/components/parameters/buyer'}
      responses:
        '200': {$ref: '#/components/responses/Standing'}
        '409': {$ref: '#/components/responses/Refused'}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listPlaces
      tags: [Fair access]
      summary: List the waiting room
      security: [{adminKey: []}, {session: [], console: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
        - {$ref: '#/components/parameters/limit'}
        - {$ref: '#/components/parameters/cursor'}
      responses:
        '200':
          description: A page of places, in order of arrival.
          content: {application/json: {schema: {$ref: '#/components/schemas/Places'}}}
        default: {$ref: '#/components/responses/Failure'}

  /v1/sales/{sale}/queue/me:
    get:
      operationId: pollQueue
      tags: [Fair access]
      summary: Read a buyer's place
      description: The pass's clock starts when it is first collected. A buyer who has not joined gets a 404.
      security: [{buyerToken: []}, {shopKey: []}, {adminKey: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
        - {$ref: '#/components/parameters/buyer'}
      responses:
        '200': {$ref: '#/components/responses/Standing'}
        default: {$ref: '#/components/responses/Failure'}

  /v1/sales/{sale}/codes:
    post:
      operationId: addCodes
      tags: [Fair access]
      summary: Add presale codes
      security: [{adminKey: []}, {session: [], console: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/CodeBatch'}}}
      responses:
        '201': {$ref: '#/components/responses/Changed'}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listCodes
      tags: [Fair access]
      summary: List presale codes
      security: [{adminKey: []}, {session: [], console: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
        - {$ref: '#/components/parameters/limit'}
        - {$ref: '#/components/parameters/cursor'}
      responses:
        '200':
          description: A page of codes.
          content: {application/json: {schema: {$ref: '#/components/schemas/Codes'}}}
        default: {$ref: '#/components/responses/Failure'}

  /v1/sales/{sale}/codes/revoke:
    post:
      operationId: revokeCodes
      tags: [Fair access]
      summary: Revoke presale codes
      description: Orders that used them stay.
      security: [{adminKey: []}, {session: [], console: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/CodeBatch'}}}
      responses:
        '200': {$ref: '#/components/responses/Changed'}
        default: {$ref: '#/components/responses/Failure'}

  /v1/sales/{sale}/waitlist:
    get:
      operationId: listWaitlist
      tags: [Fair access]
      summary: List the wait-list
      security: [{shopKey: []}, {adminKey: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
        - {$ref: '#/components/parameters/limit'}
        - {$ref: '#/components/parameters/cursor'}
      responses:
        '200':
          description: A page of entries, in the order they joined.
          content: {application/json: {schema: {$ref: '#/components/schemas/Waitlist'}}}
        default: {$ref: '#/components/responses/Failure'}

  /v1/sales/{sale}/waitlist/me:
    put:
      operationId: joinWaitlist
      tags: [Fair access]
      summary: Join the wait-list
      description: >-
        Returned or added units go to the wait-list first, as an ordinary held order. A buyer has one entry;
        asking again for the same SKU keeps its place. Behind a waiting room it needs a pass, until everything is sold.
      security: [{buyerToken: []}, {shopKey: []}, {adminKey: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
        - {$ref: '#/components/parameters/buyer'}
        - {$ref: '#/components/parameters/admissionPass'}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Wish'}}}
      responses:
        '200': {$ref: '#/components/responses/Waiter'}
        '403': {$ref: '#/components/responses/NotAdmitted'}
        '409': {$ref: '#/components/responses/Refused'}
        '422': {$ref: '#/components/responses/Unprocessable'}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: getWaiter
      tags: [Fair access]
      summary: Read a buyer's wait-list entry
      security: [{buyerToken: []}, {shopKey: []}, {adminKey: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
        - {$ref: '#/components/parameters/buyer'}
      responses:
        '200': {$ref: '#/components/responses/Waiter'}
        default: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: leaveWaitlist
      tags: [Fair access]
      summary: Leave the wait-list
      description: An offer that was already made stays a held order.
      security: [{buyerToken: []}, {shopKey: []}, {adminKey: []}]
      parameters:
        - {$ref: '#/components/parameters/sale'}
        - {$ref: '#/components/parameters/buyer'}
      responses:
        '200': {$ref: '#/components/responses/Changed'}
        default: {$ref: '#/components/responses/Failure'}

  /v1/events:
    get:
      operationId: listEvents
      tags: [Events]
      summary: Read the event feed
      description: >-
        A reader that follows `next_cursor` gets every event once, and each sale's events in order. An empty
        page means it has caught up.
      security: [{shopKey: []}, {adminKey: []}]
      parameters:
        - {$ref: '#/components/parameters/limit'}
        - {name: cursor, in: query, description: "The last `next_cursor`; `now` for the end of the feed; none for its beginning.", schema: {type: string}}
      responses:
        '200':
          description: A page of events.
          content: {application/json: {schema: {$ref: '#/components/schemas/Events'}}}
        default: {$ref: '#/components/responses/Failure'}

  /v1/webhooks:
    get:
      operationId: listWebhooks
      tags: [Events]
      summary: List webhooks and their health
      security: [{adminKey: []}, {session: [], console: []}]
      responses:
        '200':
          description: All webhooks, without their secrets.
          content: {application/json: {schema: {$ref: '#/components/schemas/Webhooks'}}}
        default: {$ref: '#/components/responses/Failure'}

  /v1/webhooks/{id}:
    put:
      operationId: putWebhook
      tags: [Events]
      summary: Create or change a webhook
      description: >-
        Each event from now on is POSTed to the URL at least once, signed as Standard Webhooks describes. A
        change keeps the secret and the place in the feed, and enables a disabled webhook. There can be 32.
      security: [{adminKey: []}, {session: [], console: []}]
      parameters:
        - {$ref: '#/components/parameters/webhook'}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Subscription'}}}
      responses:
        '200':
          description: The changed webhook, with its secret.
          content: {application/json: {schema: {$ref: '#/components/schemas/Webhook'}}}
        '201':
          description: The new webhook, with its secret.
          content: {application/json: {schema: {$ref: '#/components/schemas/Webhook'}}}
        default: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: deleteWebhook
      tags: [Events]
      summary: Delete a webhook
      security: [{adminKey: []}, {session: [], console: []}]
      parameters:
        - {$ref: '#/components/parameters/webhook'}
      responses:
        '204':
          description: It is gone, with its undelivered events.
        default: {$ref: '#/components/responses/Failure'}

  /v1/webhooks/{id}/deliveries:
    get:
      operationId: listDeliveries
      tags: [Events]
      summary: List undelivered events
      security: [{adminKey: []}, {session: [], console: []}]
      parameters:
        - {$ref: '#/components/parameters/webhook'}
        - {$ref: '#/components/parameters/limit'}
        - {$ref: '#/components/parameters/cursor'}
      responses:
        '200':
          description: A page of the events that are being retried or have failed for good.
          content: {application/json: {schema: {$ref: '#/components/schemas/Deliveries'}}}
        default: {$ref: '#/components/responses/Failure'}

  /v1/webhooks/{id}/replay:
    post:
      operationId: replayDeliveries
      tags: [Events]
      summary: Send undelivered events again
      description: Their retries start over.
      security: [{adminKey: []}, {session: [], console: []}]
      parameters:
        - {$ref: '#/components/parameters/webhook'}
      requestBody:
        content: {application/json: {schema: {$ref: '#/components/schemas/Replay'}}}
      responses:
        '200': {$ref: '#/components/responses/Changed'}
        default: {$ref: '#/components/responses/Failure'}

  /v1/status:
    get:
      operationId: getStatus
      tags: [Operations]
      summary: List partitions
      security: [{adminKey: []}, {session: [], console: []}]
      responses:
        '200':
          description: Each partition's owner and backlog.
          content: {application/json: {schema: {$ref: '#/components/schemas/Partitions'}}}
        default: {$ref: '#/components/responses/Failure'}

  /v1/reconcile:
    get:
      operationId: reconcile
      tags: [Operations]
      summary: Check the stores against each other
      description: It only reports; `onsale reconcile --repair` repairs.
      security: [{adminKey: []}, {session: [], console: []}]
      parameters:
        - {name: sale, in: query, description: "Only this sale.", schema: {type: string}}
      responses:
        '200':
          description: The report.
          content: {application/json: {schema: {$ref: '#/components/schemas/Report'}}}
        default: {$ref: '#/components/responses/Failure'}

  /v1/session:
    post:
      operationId: signIn
      tags: [Operations]
      summary: Sign in to the console
      security: []
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/SignIn'}}}
      responses:
        '204':
          description: The session lasts 12 hours.
          headers:
            Set-Cookie: {$ref: '#/components/headers/Set-Cookie'}
        default: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: signOut
      tags: [Operations]
      summary: Sign out of the console
      security: [{adminKey: []}, {session: [], console: []}]
      responses:
        '204':
          description: The cookie is cleared.
          headers:
            Set-Cookie: {$ref: '#/components/headers/Set-Cookie'}
        default: {$ref: '#/components/responses/Failure'}

  /openapi.yaml:
    get:
      operationId: getOpenAPI
      tags: [Operations]
      summary: Read this document
      security: []
      responses:
        '200':
          description: The document.
          content: {application/yaml: {schema: {type: object}}}
        default: {$ref: '#/components/responses/Failure'}

  /healthz:
    get:
      operationId: getHealth
      tags: [Health]
      summary: Check that the process is up
      security: []
      responses:
        '200':
          description: It is.
          content: {text/plain: {schema: {type: string}}}

  /readyz:
    get:
      operationId: getReadiness
      tags: [Health]
      summary: Check that the process can work
      description: A gateway is ready as long as it reaches PostgreSQL, which is all that payments need.
      security: []
      responses:
        '200':
          description: It can.
          content: {text/plain: {schema: {type: string}}}
        '503':
          description: The body names the store that is out of reach.
          content: {text/plain: {schema: {type: string}}}

components:
  securitySchemes:
    adminKey: {type: http, scheme: bearer, description: "The operator's key, which may do everything."}
    shopKey: {type: http, scheme: bearer, description: "The key of the shop's backend, which acts for any buyer."}
    buyerToken:
      type: http
      scheme: bearer
      bearerFormat: JWT
      description: >-
        Signed by the shop with the buyer secret (HS256). `sub` is the buyer's id, `exp` is required, and `sale`
        optionally ties it to one sale.
    session:
      {type: apiKey, in: cookie, name: onsale_session, description: "The console's stand-in for the admin key."}
    console:
      {type: apiKey, in: header, name: Onsale-Console, description: Any value. The cookie counts only with it.}

  parameters:
    sale: {name: sale, in: path, required: true, schema: {$ref: '#/components/schemas/ID'}}
    order: {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/OrderID'}}
    webhook: {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/ID'}}
    idempotencyKey:
      name: Idempotency-Key
      in: header
      required: true
      description: The same key gives the same result, at any later time. An order's is scoped to its sale and buyer.
      schema: {$ref: '#/components/schemas/Key'}
    admissionPass:
      {name: Admission-Pass, in: header, description: The waiting room's pass., schema: {type: string}}
    buyer:
      {name: buyer_id, in: query, description: "With a key, the buyer to act for.", schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    cursor: {name: cursor, in: query, description: The last page's next_cursor., schema: {type: string}}
    buyerFilter: {name: buyer_id, in: query, description: Only this buyer's orders., schema: {type: string}}
    skuFilter: {name: sku, in: query, description: Only orders with this SKU., schema: {type: string}}
    paymentReference: {name: payment_reference, in: query, description: Only orders paid so., schema: {type: string}}
    createdAfter: {name: created_after, in: query, schema: {type: string, format: date-time}}
    createdBefore: {name: created_before, in: query, schema: {type: string, format: date-time}}

  headers:
    ETag: {description: "For If-Match, sent only to a key. Selling does not change it.", schema: {type: string}}
    Idempotent-Replayed: {description: Present if the order existed already., schema: {type: boolean}}
    Location: {description: A path on this gateway., required: true, schema: {type: string, pattern: ^/v1/}}
    Retry-After: {description: Seconds to wait before asking again., schema: {type: integer, minimum: 1}}
    Set-Cookie: {required: true, schema: {type: string, pattern: ^onsale_session=}}

  responses:
    Order:
      description: The order as it stands now.
      content: {application/json: {schema: {$ref: '#/components/schemas/Order'}}}
    Sale:
      description: The sale.
      headers:
        ETag: {$ref: '#/components/headers/ETag'}
      content: {application/json: {schema: {$ref: '#/components/schemas/Sale'}}}
    Pending:
      description: Safely queued and not yet decided. GET the Location until it is.
      headers:
        Location: {$ref: '#/components/headers/Location'}
        Retry-After: {$ref: '#/components/headers/Retry-After'}
      content: {application/json: {schema: {$ref: '#/components/schemas/Pending'}}}
    Changed:
      description: How many things the call changed.
      content: {application/json: {schema: {$ref: '#/components/schemas/Changed'}}}
    Standing:
      description: The buyer's place.
      content: {application/json: {schema: {$ref: '#/components/schemas/Standing'}}}
    Waiter:
      description: The buyer's entry. Once it is `offered`, `order_id` is the held order.
      content: {application/json: {schema: {$ref: '#/components/schemas/Waiter'}}}
    NotAdmitted:
      description: >-
        `admission_required`: the sale has a waiting room and no valid pass came. `forbidden`: the token is
        for another buyer or sale.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}
    Refused:
      description: >-
        The first that applies of `sale_not_open`, `code_invalid`, `limit_reached` and `sold_out`. Nothing was
        created, and an idempotency key stays free.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}
    Unprocessable:
      description: >-
        `unknown_sku`; `idempotency_key_reused`, if the key was used for something else; or `unprocessable`.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}
    InvalidTransition:
      description: >-
        `invalid_transition`: its present state does not allow this.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}
    StockInUse:
      description: >-
        `stock_in_use`: stock cannot go below what is held and sold, and a SKU cannot change its pool once the
        sale has orders.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}
    Failure:
      description: >-
        What any call can get: 400 `invalid_request`, 401 `unauthorized`, 403 `forbidden`, 404 `not_found`,
        413 `too_large`, 429 `rate_limited`, 500 `internal` or 503 `unavailable`. After a 429 or a 503, wait for
        Retry-After and send the same request again.
      headers:
        Retry-After: {$ref: '#/components/headers/Retry-After'}
      content:
        application/problem+json:
          schema:
            allOf:
              - {$ref: '#/components/schemas/Problem'}
              - {type: object, properties: {status: {type: integer, enum: [400, 401, 403, 404, 413, 429, 500, 503]}}}

  schemas:
    ID: {type: string, pattern: '^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$', example: spring-concert}
    OrderID: {type: string, pattern: '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$', description: Has the form of a UUID.}
    SKUID: {type: string, minLength: 1, maxLength: 128, example: adult}
    Key: {type: string, pattern: '^[ -~]+$', description: "Up to 255 bytes of printable ASCII, bare or quoted."}
    Name: {type: string, maxLength: 255}
    Reason: {type: string, maxLength: 255, description: Kept in the history.}
    PresaleCode: {type: string, description: Up to 64 bytes. Case and spaces do not matter.}
    Metadata: {type: object, additionalProperties: true, description: "The shop's own notes, up to 1 KiB."}
    NextCursor: {type: string, description: Absent on the last page.}
    Count: {type: integer, format: int64, minimum: 0}
    Stock: {type: integer, format: int64, minimum: 0, maximum: 1000000000000, description: The total ever offered.}
    Price: {type: integer, format: int64, minimum: 0, maximum: 1000000000000, description: In minor units.}
    Currency: {type: string, pattern: '^([A-Za-z]{3})?$', description: "An ISO 4217 code, or empty.", example: USD}
    Start: {type: string, format: date-time, description: "Without it, the sale opens at once."}
    End: {type: string, format: date-time, description: "Without it, the sale stays open until it is closed."}
    HoldSeconds: {type: integer, minimum: 1, maximum: 2592000, default: 600, description: The time a buyer has to pay.}
    MaxPerBuyer:
      {type: integer, format: int64, minimum: 1, description: "Counts held and confirmed, unrefunded units over all orders."}
    MaxHoldsPerBuyer: {type: integer, format: int64, minimum: 1, description: Counts expired and cancelled holds too.}
    AutoConfirm: {type: boolean, description: "Orders skip the hold, as free coupons should."}
    Rehearsal: {type: boolean, description: Keeps the sale's orders out of events and webhooks.}
    Status: {type: string, enum: [held, confirmed, cancelled, expired, refunded]}
    State: {type: string, enum: [scheduled, open, paused, closed]}
    Role: {type: string, enum: [buyer, shop, admin, system]}
    LedgerKind: {type: string, enum: [placed, offered, confirmed, revived, cancelled, expired, refunded, stocked, repaired]}
    EventType:
      {type: string, enum: [order.held, order.confirmed, order.cancelled, order.expired, order.refunded, waitlist.offered]}
    Check:
      type: string
      enum: [counters_vs_orders, counters_vs_ledger, counters_vs_redis, oversold, code_uses, buyer_limit, overdue_holds,
             partition]
    ProblemCode:
      type: string
      enum: [invalid_request, unauthorized, forbidden, admission_required, not_found, method_not_allowed, sale_not_open,
             code_invalid, limit_reached, sold_out, invalid_transition, already_paid, hold_expired, stock_in_use,
             attempt_lost, version_conflict, too_large, idempotency_key_reused, unknown_sku, unprocessable,
             version_required, rate_limited, internal, unavailable]

    Problem:
      description: An RFC 9457 error. Tell problems apart by `code`.
      type: object
      additionalProperties: false
      required: [type, title, status, code, detail]
      properties:
        type: {type: string, example: 'urn:onsale:problem:sold_out'}
        title: {type: string}
        status: {type: integer, minimum: 400, maximum: 599}
        code: {$ref: '#/components/schemas/ProblemCode'}
        detail: {type: string, description: "What is wrong, for people. For bad input it starts with the field."}
        skus: {type: array, items: {type: string}, description: "With sold_out and unknown_sku: the SKUs at fault."}
        order_ids:
          {type: array, items: {$ref: '#/components/schemas/OrderID'},
           description: "With limit_reached: up to 20 of the buyer's orders."}

    Item:
      type: object
      additionalProperties: false
      required: [sku, quantity]
      properties:
        sku: {$ref: '#/components/schemas/SKUID'}
        quantity: {type: integer, minimum: 1, maximum: 100000}

    Cart:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        buyer_id:
          {type: string, minLength: 1, maxLength: 255,
           description: "Required with a key. With a token it must be the token's buyer."}
        items:
          {type: array, items: {$ref: '#/components/schemas/Item'}, minItems: 1, maxItems: 50,
           description: "Lines on the same SKU or pool add up."}
        code: {$ref: '#/components/schemas/PresaleCode'}
        metadata: {$ref: '#/components/schemas/Metadata'}

    Pending:
      type: object
      additionalProperties: false
      required: [status, location]
      properties:
        status: {type: string, enum: [pending]}
        location: {type: string, description: "The same as the Location header."}

    Order:
      type: object
      additionalProperties: false
      required: [id, sale, buyer_id, status, version, items, total, currency, created_at]
      properties:
        id: {$ref: '#/components/schemas/OrderID'}
        sale: {$ref: '#/components/schemas/ID'}
        buyer_id: {type: string}
        status: {$ref: '#/components/schemas/Status'}
        version: {type: integer, minimum: 1, description: "Rises with each change."}
        items: {type: array, items: {$ref: '#/components/schemas/Line'}, minItems: 1}
        total:
          {type: integer, format: int64, minimum: 0,
           description: "The price as ordered, in minor units. Refunds do not lower it."}
        currency: {$ref: '#/components/schemas/Currency'}
        created_at: {type: string, format: date-time}
        expires_at: {type: string, format: date-time, description: "When the hold runs out."}
        payment_reference: {type: string}
        phase: {$ref: '#/components/schemas/ID'}
        metadata: {$ref: '#/components/schemas/Metadata'}

    Line:
      type: object
      additionalProperties: false
      required: [sku, quantity, unit_price, refunded_quantity]
      properties:
        sku: {$ref: '#/components/schemas/SKUID'}
        quantity: {type: integer, minimum: 1}
        unit_price: {$ref: '#/components/schemas/Price'}
        refunded_quantity: {$ref: '#/components/schemas/Count'}
        unrestocked_quantity: {type: integer, format: int64, minimum: 0, description: "Refunded units that stay sold."}

    Orders:
      type: object
      additionalProperties: false
      required: [orders]
      properties:
        orders: {type: array, items: {$ref: '#/components/schemas/Order'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}

    History:
      type: object
      additionalProperties: false
      required: [changes]
      properties:
        changes: {type: array, items: {$ref: '#/components/schemas/Change'}, minItems: 1}

    Change:
      type: object
      additionalProperties: false
      required: [version, at, action, status, role]
      properties:
        version: {type: integer, minimum: 1}
        at: {type: string, format: date-time}
        action: {type: string, enum: [place, offer, confirm, cancel, extend, prolong, refund, expire, refuse_payment]}
        status: {$ref: '#/components/schemas/Status'}
        role: {$ref: '#/components/schemas/Role'}
        reason: {$ref: '#/components/schemas/Reason'}
        expires_at: {type: string, format: date-time}
        payment_reference: {type: string}
        items: {type: array, items: {$ref: '#/components/schemas/Item'}, description: "What a partial refund was for."}
        idempotency_key: {$ref: '#/components/schemas/Key'}
        no_restock: {type: boolean}

    Payment:
      type: object
      additionalProperties: false
      properties:
        payment_reference: {type: string, maxLength: 255, description: "The payment provider's id for the payment."}
        reason: {$ref: '#/components/schemas/Reason'}

    Cancellation:
      type: object
      additionalProperties: false
      properties:
        reason: {$ref: '#/components/schemas/Reason'}

    Extension:
      type: object
      additionalProperties: false
      required: [until]
      properties:
        until: {type: string, format: date-time, description: "At most 30 days away."}
        reason: {$ref: '#/components/schemas/Reason'}

    Refund:
      type: object
      additionalProperties: false
      properties:
        items:
          {type: array, items: {$ref: '#/components/schemas/Item'}, minItems: 1, maxItems: 50,
           description: "Leave out to refund all that is left."}
        restock: {type: boolean, default: true, description: "With false, the units stay sold."}
        reason: {$ref: '#/components/schemas/Reason'}

    Changed:
      type: object
      additionalProperties: false
      required: [changed]
      properties:
        changed: {$ref: '#/components/schemas/Count'}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}

    SaleEdit:
      oneOf:
        - {$ref: '#/components/schemas/SaleDefinition'}
        - {$ref: '#/components/schemas/Sale'}

    SaleDefinition:
      type: object
      additionalProperties: false
      required: [skus]
      properties:
        id: {$ref: '#/components/schemas/ID'}
        name: {$ref: '#/components/schemas/Name'}
        currency: {$ref: '#/components/schemas/Currency'}
        starts_at: {$ref: '#/components/schemas/Start'}
        ends_at: {$ref: '#/components/schemas/End'}
        hold_seconds: {$ref: '#/components/schemas/HoldSeconds'}
        max_per_buyer: {$ref: '#/components/schemas/MaxPerBuyer'}
        max_holds_per_buyer: {$ref: '#/components/schemas/MaxHoldsPerBuyer'}
        auto_confirm: {$ref: '#/components/schemas/AutoConfirm'}
        rehearsal: {$ref: '#/components/schemas/Rehearsal'}
        phases: {type: array, items: {$ref: '#/components/schemas/Phase'}, maxItems: 32}
        waiting_room: {$ref: '#/components/schemas/WaitingRoomTerms'}
        waitlist: {$ref: '#/components/schemas/WaitlistTerms'}
        pools: {type: array, items: {$ref: '#/components/schemas/PoolDefinition'}, maxItems: 100000}
        skus: {type: array, items: {$ref: '#/components/schemas/SKUDefinition'}, maxItems: 500000}

    PoolDefinition:
      description: Stock that several SKUs share.
      type: object
      additionalProperties: false
      required: [id, stock]
      properties:
        id: {$ref: '#/components/schemas/SKUID'}
        stock: {$ref: '#/components/schemas/Stock'}

    SKUDefinition:
      description: One thing on sale. It has either `stock` or a `pool`.
      type: object
      additionalProperties: false
      required: [sku]
      properties:
        sku: {$ref: '#/components/schemas/SKUID'}
        name: {$ref: '#/components/schemas/Name'}
        pool: {$ref: '#/components/schemas/SKUID'}
        stock: {$ref: '#/components/schemas/Stock'}
        price: {$ref: '#/components/schemas/Price'}
        max_per_buyer: {$ref: '#/components/schemas/MaxPerBuyer'}

    Phase:
      description: A stretch of the sale. Phases share its stock and its buyer limits.
      type: object
      additionalProperties: false
      required: [id]
      properties:
        id: {$ref: '#/components/schemas/ID'}
        starts_at: {type: string, format: date-time}
        ends_at: {type: string, format: date-time}
        requires_code: {type: boolean}
        max_units:
          {type: integer, format: int64, minimum: 1,
           description: "The most that this phase sells. Not in the public view."}

    WaitingRoomTerms:
      description: With a waiting room, a new order needs a pass.
      type: object
      additionalProperties: false
      required: [admit_per_minute]
      properties:
        admit_per_minute: {type: integer, minimum: 1, maximum: 60000000}
        pass_seconds: {type: integer, minimum: 1, maximum: 2592000, description: "How long a pass lasts; 600 by default."}
        grace_seconds:
          {type: integer, minimum: 1, maximum: 2592000,
           description: "How long a pass waits to be collected before its clock starts; 120 by default."}

    WaitlistTerms:
      type: object
      additionalProperties: false
      properties:
        offer_seconds:
          {type: integer, minimum: 1, maximum: 2592000,
           description: "How long an offer is held; hold_seconds by default."}

    Sale:
      type: object
      additionalProperties: false
      required: [id, server_time, state, name, currency, hold_seconds, skus, sku_count]
      properties:
        id: {$ref: '#/components/schemas/ID'}
        server_time: {type: string, format: date-time, description: "Count down from this, not from the device's clock."}
        state: {$ref: '#/components/schemas/State'}
        version: {type: integer, format: int64, minimum: 0, description: "With a key: the ETag without its quotes."}
        name: {$ref: '#/components/schemas/Name'}
        currency: {$ref: '#/components/schemas/Currency'}
        starts_at: {$ref: '#/components/schemas/Start'}
        ends_at: {$ref: '#/components/schemas/End'}
        hold_seconds: {$ref: '#/components/schemas/HoldSeconds'}
        max_per_buyer: {$ref: '#/components/schemas/MaxPerBuyer'}
        max_holds_per_buyer: {$ref: '#/components/schemas/MaxHoldsPerBuyer'}
        auto_confirm: {$ref: '#/components/schemas/AutoConfirm'}
        rehearsal: {$ref: '#/components/schemas/Rehearsal'}
        phases: {type: array, items: {$ref: '#/components/schemas/Phase'}, maxItems: 32}
        waiting_room: {$ref: '#/components/schemas/WaitingRoomTerms'}
        waitlist: {$ref: '#/components/schemas/WaitlistTerms'}
        queue: {$ref: '#/components/schemas/Room'}
        pools: {type: array, items: {$ref: '#/components/schemas/Pool'}, description: "With a key: the shared pools."}
        skus: {type: array, items: {$ref: '#/components/schemas/SKU'}}
        sku_count: {type: integer, format: int64, minimum: 0, description: "How many SKUs matched, before offset and limit."}

    SKU:
      description: The counts are those of the pool that it draws on, and come only with a key.
      type: object
      additionalProperties: false
      required: [sku, price, availability]
      properties:
        sku: {$ref: '#/components/schemas/SKUID'}
        name: {$ref: '#/components/schemas/Name'}
        pool: {$ref: '#/components/schemas/SKUID'}
        stock: {$ref: '#/components/schemas/Stock'}
        price: {$ref: '#/components/schemas/Price'}
        max_per_buyer: {$ref: '#/components/schemas/MaxPerBuyer'}
        available: {$ref: '#/components/schemas/Count'}
        held: {$ref: '#/components/schemas/Count'}
        sold: {$ref: '#/components/schemas/Count'}
        availability:
          {type: string, enum: [available, all_held, sold_out],
           description: "With all_held, units may yet come back."}

    Pool:
      type: object
      additionalProperties: false
      required: [id, stock, available, held, sold]
      properties:
        id: {$ref: '#/components/schemas/SKUID'}
        stock: {$ref: '#/components/schemas/Stock'}
        available: {$ref: '#/components/schemas/Count'}
        held: {$ref: '#/components/schemas/Count'}
        sold: {$ref: '#/components/schemas/Count'}

    Room:
      description: What everyone may know of the waiting room.
      type: object
      additionalProperties: false
      required: [joined, now_serving, admitting, seed_hash]
      properties:
        joined: {$ref: '#/components/schemas/Count'}
        now_serving: {type: integer, format: int64, minimum: 0, description: "The highest position that has been admitted."}
        admitting: {type: boolean}
        seed_hash: {type: string, description: "Commits to the shuffle before the opening."}
        seed: {type: string, description: "From the opening on: the seed of the shuffle, in hex."}
        drawn: {type: integer, format: int64, minimum: 0, description: "From the opening on: how many were shuffled."}

    SaleSummary:
      description: The counts cover all SKUs.
      type: object
      additionalProperties: false
      required: [id, name, state, partition, stock, available, held, sold]
      properties:
        id: {$ref: '#/components/schemas/ID'}
        name: {$ref: '#/components/schemas/Name'}
        state: {$ref: '#/components/schemas/State'}
        starts_at: {$ref: '#/components/schemas/Start'}
        ends_at: {$ref: '#/components/schemas/End'}
        partition: {$ref: '#/components/schemas/Count'}
        stock: {$ref: '#/components/schemas/Count'}
        available: {$ref: '#/components/schemas/Count'}
        held: {$ref: '#/components/schemas/Count'}
        sold: {$ref: '#/components/schemas/Count'}

    Sales:
      type: object
      additionalProperties: false
      required: [sales]
      properties:
        sales: {type: array, items: {$ref: '#/components/schemas/SaleSummary'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}

    Adjustment:
      description: Name either a `sku` or a `pool`.
      type: object
      additionalProperties: false
      required: [delta]
      properties:
        sku: {$ref: '#/components/schemas/SKUID'}
        pool: {$ref: '#/components/schemas/SKUID'}
        delta: {type: integer, format: int64, description: "Units to add or, if negative, remove."}
        reason: {$ref: '#/components/schemas/Reason'}

    LedgerLine:
      description: A move of one pool. The four figures are changes, not totals.
      type: object
      additionalProperties: false
      required: [seq, at, kind, role, orders, pool, stock, available, held, sold]
      properties:
        seq: {$ref: '#/components/schemas/Count'}
        at: {type: string, format: date-time}
        kind: {$ref: '#/components/schemas/LedgerKind'}
        role: {$ref: '#/components/schemas/Role'}
        reason: {type: string}
        orders: {type: integer, format: int64, minimum: 0, description: "How many orders moved together."}
        pool: {$ref: '#/components/schemas/LedgerPool'}
        stock: {type: integer, format: int64}
        available: {type: integer, format: int64}
        held: {type: integer, format: int64}
        sold: {type: integer, format: int64}

    LedgerPool:
      type: object
      additionalProperties: false
      required: [kind, name]
      properties:
        kind: {type: string, enum: [sku, pool, phase]}
        name: {type: string}

    Ledger:
      type: object
      additionalProperties: false
      required: [lines]
      properties:
        lines: {type: array, items: {$ref: '#/components/schemas/LedgerLine'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}

    Activity:
      type: object
      additionalProperties: false
      required: [seconds]
      properties:
        seconds: {type: array, items: {$ref: '#/components/schemas/Second'}}

    Second:
      type: object
      additionalProperties: false
      required: [at, results]
      properties:
        at: {type: string, format: date-time}
        results:
          {type: object, additionalProperties: {type: integer},
           description: "Attempts by result: ordered, replayed or a problem's code."}

    Standing:
      type: object
      additionalProperties: false
      required: [state, position, ahead, estimated_wait, poll_after]
      properties:
        state: {type: string, enum: [waiting, admitted, expired, sold_out]}
        position: {type: integer, format: int64, minimum: 0, description: "From 1; 0 until the draw at the opening."}
        ahead: {$ref: '#/components/schemas/Count'}
        estimated_wait: {type: integer, format: int64, minimum: 0, description: "In seconds."}
        poll_after: {type: integer, minimum: 1, description: "Seconds to wait before asking again."}
        pass: {type: string, description: "Once admitted: send it as Admission-Pass."}
        pass_expires_at: {type: string, format: date-time}

    Place:
      type: object
      additionalProperties: false
      required: [buyer_id, arrival, position]
      properties:
        buyer_id: {type: string}
        arrival: {type: integer, minimum: 1}
        position: {type: integer, format: int64, minimum: 0, description: "From 1; 0 until the draw."}

    Places:
      type: object
      additionalProperties: false
      required: [places]
      properties:
        places: {type: array, items: {$ref: '#/components/schemas/Place'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}

    CodeBatch:
      type: object
      additionalProperties: false
      required: [codes]
      properties:
        codes: {type: array, items: {$ref: '#/components/schemas/PresaleCode'}, minItems: 1, maxItems: 1000000}
        phase: {type: string, description: "The phase that they open; leave out for all."}
        max_uses: {type: integer, format: int64, minimum: 1, default: 1}

    Code:
      type: object
      additionalProperties: false
      required: [code, max_uses, uses, revoked]
      properties:
        code: {$ref: '#/components/schemas/PresaleCode'}
        phase: {$ref: '#/components/schemas/ID'}
        max_uses: {$ref: '#/components/schemas/Count'}
        uses: {$ref: '#/components/schemas/Count'}
        revoked: {type: boolean}

    Codes:
      type: object
      additionalProperties: false
      required: [codes]
      properties:
        codes: {type: array, items: {$ref: '#/components/schemas/Code'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}

    Wish:
      type: object
      additionalProperties: false
      required: [sku, quantity]
      properties:
        sku: {$ref: '#/components/schemas/SKUID'}
        quantity: {type: integer, minimum: 1, maximum: 100000}
        code: {$ref: '#/components/schemas/PresaleCode'}

    Waiter:
      type: object
      additionalProperties: false
      required: [buyer_id, state, sku, quantity, joined_at]
      properties:
        buyer_id: {type: string}
        state: {type: string, enum: [waiting, offered, accepted, ended]}
        sku: {$ref: '#/components/schemas/SKUID'}
        quantity: {type: integer, minimum: 1}
        joined_at: {type: string, format: date-time}
        position:
          {type: integer, minimum: 1, maximum: 10000,
           description: "Among those waiting for the same pool; counting stops at 10,000."}
        order_id: {$ref: '#/components/schemas/OrderID'}

    Waitlist:
      type: object
      additionalProperties: false
      required: [entries]
      properties:
        entries: {type: array, items: {$ref: '#/components/schemas/Waiter'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}

    Event:
      description: >-
        An entry of the feed, and the body of a webhook request. `data` is the order as the change left it.
      type: object
      additionalProperties: false
      required: [id, type, timestamp, data]
      properties:
        id: {type: string, description: "The same in the feed and in every delivery."}
        type: {$ref: '#/components/schemas/EventType'}
        timestamp: {type: string, format: date-time}
        data: {$ref: '#/components/schemas/Order'}

    Events:
      type: object
      additionalProperties: false
      required: [events, next_cursor]
      properties:
        events: {type: array, items: {$ref: '#/components/schemas/Event'}}
        next_cursor: {type: string, description: "Always present. Keep it, and ask again with it."}

    Subscription:
      type: object
      additionalProperties: false
      required: [url]
      properties:
        url:
          {type: string, maxLength: 2048,
           description: "http or https. Link-local addresses are refused, and redirects are not followed."}
        events: {type: array, items: {$ref: '#/components/schemas/EventType'}, description: "Leave out for all types."}

    Webhook:
      description: Only the listing fills in `lag_seconds`, `retrying` and `failed`.
      type: object
      additionalProperties: false
      required: [id, url, events, disabled, lag_seconds, retrying, failed]
      properties:
        id: {$ref: '#/components/schemas/ID'}
        url: {type: string}
        events: {type: array, items: {$ref: '#/components/schemas/EventType'}, description: "Empty for all types."}
        secret: {type: string, pattern: '^whsec_', description: "Only in reply to a PUT."}
        disabled: {type: boolean, description: "Set by a 410 from the receiver, and cleared by a PUT."}
        lag_seconds: {type: number, description: "Age of the oldest event not yet attempted."}
        retrying: {$ref: '#/components/schemas/Count'}
        failed: {$ref: '#/components/schemas/Count'}

    Webhooks:
      type: object
      additionalProperties: false
      required: [webhooks]
      properties:
        webhooks: {type: array, items: {$ref: '#/components/schemas/Webhook'}}

    Delivery:
      type: object
      additionalProperties: false
      required: [event_id, type, attempts, error]
      properties:
        event_id: {type: string}
        type: {$ref: '#/components/schemas/EventType'}
        attempts: {$ref: '#/components/schemas/Count'}
        error: {type: string, description: "Why the last attempt failed."}
        next_attempt_at: {type: string, format: date-time, description: "Absent once the retries have run out."}

    Deliveries:
      type: object
      additionalProperties: false
      required: [deliveries]
      properties:
        deliveries: {type: array, items: {$ref: '#/components/schemas/Delivery'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}

    Replay:
      type: object
      additionalProperties: false
      properties:
        event_id: {type: string, maxLength: 255, description: "Leave out for every undelivered event."}

    Partition:
      type: object
      additionalProperties: false
      required: [id, owner, epoch, cursor, backlog, backlog_age_seconds]
      properties:
        id: {$ref: '#/components/schemas/Count'}
        owner: {type: string, description: "Empty if no live reserver has it."}
        epoch: {type: integer, format: int64, minimum: 0, description: "How often it has changed hands."}
        cursor: {type: integer, format: int64, minimum: 0, description: "The last message decided."}
        backlog:
          {type: integer, format: int64, minimum: 0,
           description: "Envelopes waiting, each of up to a few hundred attempts."}
        backlog_age_seconds: {type: number}
        rewound: {type: boolean, description: "Set from a loss in the stream until the next commit."}
        error: {type: string, description: "Why the backlog is unknown."}

    Partitions:
      type: object
      additionalProperties: false
      required: [partitions]
      properties:
        partitions: {type: array, items: {$ref: '#/components/schemas/Partition'}}

    Report:
      type: object
      additionalProperties: false
      required: [consistent, sales, pools, orders, differences, repaired, notes, partitions]
      properties:
        consistent: {type: boolean}
        sales: {$ref: '#/components/schemas/Count'}
        pools: {$ref: '#/components/schemas/Count'}
        orders: {$ref: '#/components/schemas/Count'}
        differences: {type: array, items: {$ref: '#/components/schemas/Finding'}}
        repaired: {type: array, items: {$ref: '#/components/schemas/Finding'}, maxItems: 0}
        notes: {type: array, items: {type: string}, description: "Worth knowing, but no broken promise."}
        partitions: {type: array, items: {$ref: '#/components/schemas/Partition'}}

    Finding:
      type: object
      additionalProperties: false
      required: [check, partition, subject, found, expected]
      properties:
        check: {$ref: '#/components/schemas/Check'}
        partition: {$ref: '#/components/schemas/Count'}
        sale: {$ref: '#/components/schemas/ID'}
        subject: {type: string, description: "The pool, code or buyer, and the figure, that differs."}
        found: {type: integer, format: int64}
        expected: {type: integer, format: int64}
        repair: {type: string, description: "What a repair would do."}
        advice: {type: string, description: "What to do where it cannot."}

    SignIn:
      type: object
      additionalProperties: false
      required: [key]
      properties:
        key: {type: string, description: "The admin key, or the token of a sign-in link."}
