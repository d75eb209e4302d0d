# Prometheus alert rules for one onsale installation.
#
# Every process reports the onsale_partition_* and onsale_webhook_* gauges for
# the whole installation, so they are combined with max or min, never summed.
groups:
  - name: onsale
    rules:
      - alert: OnsaleBacklogOld
        expr: max by (partition) (onsale_partition_backlog_age_seconds) > 5
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Attempts on partition {{ $labels.partition }} have waited {{ $value | humanizeDuration }}
          description: Buyers get 202 in place of an answer. Run `onsale status`, and check PostgreSQL, Redis and the writers.

      - alert: OnsalePartitionUnowned
        expr: max by (partition) (onsale_partition_owned) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: Partition {{ $labels.partition }} has no reserver
          description: Its sales decide nothing. Start a reserver, or see why the running ones cannot reach PostgreSQL.

      - alert: OnsaleStatusUnknown
        expr: absent(onsale_partition_backlog_age_seconds)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No process reports the backlog
          description: Nothing is being scraped, or nothing reaches PostgreSQL and NATS. The other alerts are blind meanwhile.

      - alert: OnsaleStreamLoss
        expr: sum(increase(onsale_stream_losses_total[15m])) > 0
        labels: {severity: critical}
        annotations:
          summary: JetStream lost messages
          description: No order is lost, but queued attempts may end in attempt_lost. Check the disks, replicas and sync_interval of NATS.

      - alert: OnsaleDrift
        expr: sum(increase(onsale_recoveries_total{cause="drift"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Redis's counts differed from PostgreSQL's
          description: The batch was decided again from PostgreSQL. Find what wrote to either store, and run `onsale reconcile`.

      - alert: OnsaleLockWaits
        expr: histogram_quantile(0.99, sum by (le) (rate(onsale_lock_wait_seconds_bucket[5m]))) > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: One transaction in a hundred waits {{ $value | humanizeDuration }} for its partition
          description: Look in pg_stat_activity for a long transaction, and at the latency of PostgreSQL's disk.

      - alert: OnsaleLockTimeouts
        expr: sum(increase(onsale_lock_timeouts_total[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Transactions gave up waiting for a lock
          description: Their callers got 503. Look in pg_stat_activity for the session that holds it.

      - alert: OnsaleVersionConflicts
        expr: sum(increase(onsale_version_conflicts_total[10m])) > 10
        labels: {severity: warning}
        annotations:
          summary: Edits of a sale keep failing on a stale ETag
          description: Two people or scripts are editing the same sale. Selling is not affected.

      - alert: OnsaleWebhookLag
        expr: max by (webhook) (onsale_webhook_lag_seconds) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Webhook {{ $labels.webhook }} is {{ $value | humanizeDuration }} behind
          description: Its receiver is slow, down or has answered 410, or no writer is running. GET /v1/webhooks says which.

      - alert: OnsaleWebhookUndelivered
        expr: max by (webhook, state) (onsale_webhook_undelivered) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Webhook {{ $labels.webhook }} has {{ $value }} events in the state {{ $labels.state }}
          description: GET /v1/webhooks/ID/deliveries has the errors. Mend the receiver, then POST /v1/webhooks/ID/replay.
