package writer_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/rig"
	"github.com/onsale/onsale/shared/postgres"
	"github.com/onsale/onsale/shared/sale"
)

// The guards overlap, so each is tried alone here, with the test as reserver.

type fixture struct {
	*rig.Rig
	t    *testing.T
	sale string
	at   postgres.Address
}

// decide makes a sound batch in which one buyer asks for one unit, and gets it
// unless refused is set.
func (f *fixture) decide(buyerID string, refused bool) *sale.Batch {
	ctx := f.t.Context()
	p, err := f.Postgres.Partition(ctx, f.at.Partition)
	require.NoError(f.t, err)
	catalog, err := f.Postgres.Catalog(ctx, f.at.Ref)
	require.NoError(f.t, err)
	intent := &sale.Intent{Sale: f.at.Ref, BuyerID: buyerID, Key: sale.NewID().String(), Items: []sale.Item{{SKU: "t", Quantity: 1}}, Code: "C"}
	request := &postgres.SnapshotRequest{Partition: p.ID, Seen: p.LedgerSeq, Uncounted: []sale.Ref{catalog.Ref}}
	request.Ask(catalog, intent)
	snap, err := f.Postgres.Snapshot(ctx, request)
	require.NoError(f.t, err)

	batch := &sale.Batch{
		ID: sale.NewID(), Partition: p.ID, Epoch: p.Epoch, From: p.Cursor, To: sale.Cursor{Seq: p.Cursor.Seq + 1}, Seen: snap.LedgerSeq,
		Revisions: []sale.Revision{{Sale: catalog.Ref, Revision: catalog.Revision}},
		Decided:   []sale.Decided{{Envelope: sale.NewID(), Outcomes: []byte{0x90}}},
	}
	round, journal := sale.NewRound(snap.Facts, 1), sale.NewJournal(snap.Now)
	round.Add(catalog, intent, snap.Now)
	for _, pool := range round.Demand().Pools {
		batch.Counts = append(batch.Counts, sale.PoolCount{Pool: pool, Available: snap.Available[catalog.Ref][pool.Index()]})
	}
	round.Settle(map[bool][]int64{false: {0}, true: {1, 0}}[refused], journal)
	batch.Changes = journal.Changes
	return batch
}

func (f *fixture) commit(batch *sale.Batch) (err error) {
	f.Eventually(func(c *assert.CollectT) {
		err = f.Queue.NewCommitter().Commit(f.t.Context(), batch)
		if _, rejected := errors.AsType[*sale.Rejection](err); !rejected {
			assert.NoError(c, err)
		}
	})
	return err
}

func (f *fixture) place(buyerID string) sale.OrderID {
	batch := f.decide(buyerID, false)
	require.NoError(f.t, f.commit(batch))
	return batch.Changes.Placed[0].ID
}

func (f *fixture) post(path, body string) {
	_, err := f.Admin.Do(f.t.Context(), rig.Raw("POST", path, body).With("Idempotency-Key", sale.NewID().String()))
	require.NoError(f.t, err)
}

func TestGuards(t *testing.T) {
	r := rig.Bare(t)
	r.Node = r.Start("gateway", "writer")
	sales := 0
	try := func(name string, want sale.Guard, prepare func(f *fixture) *sale.Batch) {
		t.Run(name, func(t *testing.T) {
			sales++
			f := &fixture{Rig: r, t: t, sale: fmt.Sprint("s", sales)}
			r.PutSale(f.sale, `{"max_per_buyer": 1, "phases": [{"id": "p", "requires_code": true}], "skus": [{"sku": "t", "stock": 3}]}`)
			f.post("/v1/sales/"+f.sale+"/codes", `{"codes": ["C"], "max_uses": 9}`)
			var err error
			f.at, err = r.Postgres.FindSale(t.Context(), f.sale)
			require.NoError(t, err)

			batch := prepare(f)
			const rows = `SELECT (SELECT count(*) FROM orders) + (SELECT count(*) FROM outcomes) + (SELECT sum(cursor + ledger_seq) FROM partitions)`
			before := r.Number(rows)
			if err = f.commit(batch); want == "" {
				require.NoError(t, err)
				before = r.Number(rows)
				require.NoError(t, f.commit(batch), "a resent batch is reported as committed")
			} else {
				var rejection *sale.Rejection
				require.ErrorAs(t, err, &rejection)
				assert.Equal(t, want, rejection.Guard)
			}
			assert.Equal(t, before, r.Number(rows), "nothing more is stored")
		})
	}
	altered := func(refused bool, alter func(*fixture, *sale.Batch)) func(*fixture) *sale.Batch {
		return func(f *fixture) *sale.Batch {
			batch := f.decide("b", refused)
			alter(f, batch)
			return batch
		}
	}
	meanwhile := func(path, body string) func(*fixture) *sale.Batch {
		return altered(false, func(f *fixture, _ *sale.Batch) { f.post("/v1/sales/"+f.sale+path, body) })
	}
	revived := func(buyerID string) func(*fixture) *sale.Batch {
		return func(f *fixture) *sale.Batch {
			id := f.place(buyerID)
			_, err := f.Postgres.Apply(f.t.Context(), f.at.Partition, []*sale.Command{{Order: id, Action: sale.Expire}})
			require.NoError(f.t, err)
			batch := f.decide("b", false)
			f.post("/v1/orders/"+id.String()+"/confirm", "")
			return batch
		}
	}

	try("resent batch", "", altered(false, func(*fixture, *sale.Batch) {}))
	try("old epoch", sale.GuardEpoch, altered(false, func(f *fixture, _ *sale.Batch) { f.Exec(`UPDATE partitions SET epoch = epoch + 1`) }))
	try("cursor behind", sale.GuardCursor, altered(false, func(f *fixture, _ *sale.Batch) { require.NoError(f.t, f.commit(f.decide("c", true))) }))
	try("cursor ahead", sale.GuardCursor, altered(false, func(_ *fixture, b *sale.Batch) { b.From.Seq++ }))
	try("cursor of an earlier stream", sale.GuardCursor, altered(false, func(_ *fixture, b *sale.Batch) { b.From.UnixNano++ }))
	try("drift up", sale.GuardDrift, altered(false, func(_ *fixture, b *sale.Batch) { b.Counts[0].Available++ }))
	try("drift down", sale.GuardDrift, altered(false, func(_ *fixture, b *sale.Batch) { b.Counts[0].Available-- }))
	try("drift down, refusals only", sale.GuardDrift, altered(true, func(_ *fixture, b *sale.Batch) { b.Counts[0].Available = 0 }))
	try("restock is no drift", "", meanwhile("/stock", `{"sku": "t", "delta": 5}`))
	try("a cut that leaves enough is no drift", "", meanwhile("/stock", `{"sku": "t", "delta": -2}`))
	try("a cut that leaves too little", sale.GuardStock, meanwhile("/stock", `{"sku": "t", "delta": -3}`))
	try("paused", sale.GuardStale, meanwhile("/pause", ""))
	try("code revoked", sale.GuardStock, meanwhile("/codes/revoke", `{"codes": ["C"]}`))
	try("another buyer revived", "", revived("other"))
	try("this buyer revived", sale.GuardStale, revived("b"))
	try("envelope decided", sale.GuardDuplicate, altered(false, func(f *fixture, b *sale.Batch) {
		require.NoError(f.t, f.Postgres.MarkLost(f.t.Context(), b.Decided[0].Envelope))
	}))
	try("key taken", sale.GuardDuplicate, func(f *fixture) *sale.Batch {
		taken, err := f.Postgres.Order(f.t.Context(), f.place("b"))
		require.NoError(f.t, err)
		batch := f.decide("b", false)
		batch.Changes.Placed[0].Key = taken.Key
		return batch
	})
	try("unstorable order", sale.GuardData, altered(false, func(_ *fixture, b *sale.Batch) { b.Changes.Placed[0].BuyerID = "nul\x00" }))
	r.RequireConsistent()

	_, err := r.DB.Exec(t.Context(), `UPDATE pools SET available = -1, held = stock + 1 - sold`)
	assert.ErrorContains(t, err, "no_oversell")
}

func TestMain(m *testing.M) { rig.Main(m) }
