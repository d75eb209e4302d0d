package reserver

import (
	"context"
	"errors"
	"slices"

	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/queue"
	"github.com/onsale/onsale/shared/sale"
)

// catalogs has nil for a sale that this partition cannot sell from.
type catalogs map[sale.Ref]*sale.Catalog

type catalogLoader func(context.Context, sale.Ref) (*sale.Catalog, error)

// read returns a snapshot, and the catalogs as they were in it. What to read
// depends on the rules, so it trusts the cached ones until the snapshot says
// otherwise.
func (o *owner) read(ctx context.Context, at *progress, deliveries []queue.Delivery) (*postgres.Snapshot, catalogs, error) {
	for load := o.Postgres.CachedCatalog; ; load = o.Postgres.Catalog {
		request, used, err := o.ask(ctx, deliveries, load)
		if err != nil {
			return nil, nil, err
		}
		request.Seen = at.stamp.Seen
		request.Uncounted = slices.DeleteFunc(slices.Clone(request.Catalogs), func(ref sale.Ref) bool { return at.counts[ref] != nil })
		snap, err := o.Postgres.Snapshot(ctx, request)
		if err != nil {
			return nil, nil, err
		}
		if !slices.ContainsFunc(snap.Revisions, func(r sale.Revision) bool { return used[r.Sale].Revision != r.Revision }) {
			return snap, used, nil
		}
	}
}

func (o *owner) ask(ctx context.Context, deliveries []queue.Delivery, load catalogLoader) (*postgres.SnapshotRequest, catalogs, error) {
	request := &postgres.SnapshotRequest{Partition: o.partition, Question: sale.NewQuestion(countIntents(deliveries))}
	used := catalogs{}
	for _, delivery := range deliveries {
		if delivery.Envelope == nil {
			continue
		}
		request.Envelopes = append(request.Envelopes, delivery.Envelope.ID)
		for i := range delivery.Envelope.Intents {
			intent := &delivery.Envelope.Intents[i]
			if _, known := used[intent.Sale]; !known {
				catalog, err := load(ctx, intent.Sale)
				if err != nil && !errors.Is(err, postgres.ErrNoSale) {
					return nil, nil, err
				}
				if used[intent.Sale] = nil; err == nil && catalog.Partition == o.partition {
					used[intent.Sale], request.Catalogs = catalog, append(request.Catalogs, catalog.Ref)
				}
			}
			if catalog := used[intent.Sale]; catalog != nil {
				request.Ask(catalog, intent)
			}
		}
	}
	return request, used, nil
}
