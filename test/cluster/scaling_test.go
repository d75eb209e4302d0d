package cluster

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/rig"
)

func TestProcessesComeAndGoWithNoFailedRequest(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	gateway, reserver, writer := s.gateway("gateway"), s.serve("reserver"), s.serve("writer")
	c := s.newCrowd(gateway).arrive()

	var all, second *member
	c.through("adding a process with all roles", func() {
		all = s.serve()
		c.route(gateway, all)
		s.awaitShares(2, 2)
	})
	c.through("adding one of each role", func() {
		second = s.gateway("gateway")
		c.route(gateway, all, second)
		s.serve("reserver")
		s.serve("writer")
		s.awaitShares(2, 1, 1)
	})
	c.route(second)
	c.through("removing one of each role", func() {
		gateway.Stop()
		reserver.Stop()
		writer.Stop()
		s.awaitShares(2, 2)
	})
	c.through("removing the process with all roles", func() {
		all.Stop()
		s.awaitShares(4)
	})
	c.sellOut()
	c.requireNoFailures()
}

func TestTakeover(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	gateway, reserver, writer := s.gateway("gateway"), s.serve("reserver"), s.serve("writer")
	c := s.newCrowd(gateway)
	c.rush(c.stalls[0], *storedOrders)
	t.Logf("%d orders stored, in %d bytes", s.Number(`SELECT count(*) FROM orders`),
		s.Number(`SELECT sum(pg_total_relation_size(name))::bigint FROM unnest('{orders,ledger,outcomes,deadlines}'::regclass[]) AS name`))
	c.arrive()

	for _, fault := range []struct {
		name    string
		inflict func(*rig.Process)
		// thaws is set if the victim comes back, still believing that it is in charge.
		thaws bool
	}{
		{name: "clean stop", inflict: (*rig.Process).Stop},
		{name: "kill -9", inflict: (*rig.Process).Kill},
		{name: "freeze", inflict: (*rig.Process).Freeze, thaws: true},
	} {
		// Each victim has been alone, so it is sure to have work when it goes.
		replace := func(role string, victim *member, shares ...int) *member {
			heir := s.serve(role)
			s.awaitShares(shares...)
			c.through(fmt.Sprintf("%s of a %s", fault.name, role), func() { fault.inflict(victim.Process) })
			s.awaitShares(rig.Partitions)
			if fault.thaws {
				c.through("thaw of a "+role, func() {
					victim.Thaw()
					s.awaitShares(shares...)
				})
				victim.Stop()
			}
			return heir
		}
		reserver = replace("reserver", reserver, 2, 2)
		writer = replace("writer", writer, rig.Partitions)
	}
	c.sellOut()
	// The gateway and the queue stayed up, so buyers at worst had to wait.
	c.requireNoFailures()
}

// migrateAtOnce starts several processes on an empty database.
func (s *site) migrateAtOnce(n int) []*member {
	s.emptyDatabase()
	members := make([]*member, n)
	for i := range members {
		members[i] = s.launch()
	}
	for _, m := range members {
		m.awaitReady()
	}
	s.Node = members[0].Node
	require.EqualValues(s.t, rig.Partitions, s.Number(`SELECT count(*) FROM partitions`))
	require.Zero(s.t, s.Number(`SELECT count(*) - count(DISTINCT version_id) FROM onsale_migrations`))
	return members
}

func TestProcessesMigrateAnEmptyDatabaseAtOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	members := s.migrateAtOnce(5)
	s.awaitShares(1, 1, 1, 1)
	s.newCrowd(members...).arrive().sellOut()
}

func TestRaisingPartitionsMovesNoSale(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := s.newCrowd(s.gateway()).arrive()
	homes := func() (partitions []int) {
		for _, st := range c.stalls {
			partitions = append(partitions, s.partitionOf(st.id))
		}
		return partitions
	}
	before := homes()
	require.ElementsMatch(t, []int{0, 1, 2, 3}, before)

	c.through("raising the count to 9", func() {
		s.serve("reserver", "--partitions", "9")
		s.awaitShares(5, 4)
	})
	c.through("a process that still says 4", func() {
		s.serve("reserver")
		s.awaitShares(3, 3, 3)
	})
	require.Equal(t, before, homes())

	// The gateway is from before the change.
	s.PutSale("later", ampleSale)
	require.GreaterOrEqual(t, s.partitionOf("later"), rig.Partitions)
	s.MustBuy("later", "ada", "seat", 1)
	c.sellOut()
	c.requireNoFailures()
}
