package cluster

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/rig"
)

type redisNode struct {
	*rig.Process
	at      address
	program string
	config  string
	client  *redis.Client
}

func startRedis(t *testing.T, program, more string, flags ...string) *redisNode {
	n := &redisNode{at: freeAddress(t), program: find(t, program)}
	n.config = writeFile(t, "redis.conf", fmt.Sprintf("bind 127.0.0.1\nport %d\nrequirepass %s\n%s\n", n.at, password, more))
	n.client = redis.NewClient(&redis.Options{Addr: n.at.String(), Password: password})
	t.Cleanup(func() { _ = n.client.Close() })
	n.start(t, flags...)
	return n
}

func (n *redisNode) start(t *testing.T, flags ...string) {
	cmd := exec.Command(n.program, append([]string{n.config}, flags...)...)
	cmd.Dir = filepath.Dir(n.config)
	n.Process = rig.Spawn(t, cmd, syscall.SIGKILL)
	n.at.await(t)
}

func (n *redisNode) url() string { return fmt.Sprintf("redis://default:%s@%s", password, n.at) }

func (n *redisNode) awaitReplicating(t *testing.T) {
	eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, n.client.Info(t.Context(), "replication").Val(), "master_link_status:up")
	})
}

const replication = "masterauth " + password + "\nrepl-diskless-sync-delay 0\n"

func eachRedis(t *testing.T, test func(t *testing.T, program string)) {
	t.Parallel()
	for _, program := range []string{"redis-server", "valkey-server"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			test(t, program)
		})
	}
}

func TestSentinelLosesTheMaster(t *testing.T) {
	eachRedis(t, func(t *testing.T, program string) {
		master := startRedis(t, program, replication)
		replica := startRedis(t, program, fmt.Sprintf("%sreplicaof 127.0.0.1 %d", replication, master.at))
		replica.awaitReplicating(t)
		var sentinels []*redisNode
		for range 3 {
			sentinels = append(sentinels, startRedis(t, program, fmt.Sprintf(`
				sentinel monitor onsale 127.0.0.1 %d 2
				sentinel auth-pass onsale %s
				sentinel down-after-milliseconds onsale 1000
				sentinel failover-timeout onsale 3000`, master.at, password), "--sentinel"))
		}
		s := newSite(t, fmt.Sprintf("ONSALE_REDIS_URL=redis+sentinel://default:%s@%s?addr=%s&addr=%s&master_name=onsale&password=%[1]s",
			password, sentinels[0].at, sentinels[1].at, sentinels[2].at))
		c := s.newCrowd(s.gateway()).arrive()
		for _, sentinel := range sentinels {
			eventually(t, func(c *assert.CollectT) {
				assert.Contains(c, sentinel.client.Info(t.Context(), "sentinel").Val(), "slaves=1,sentinels=3")
			})
		}

		c.through("kill -9 of the master and a sentinel", func() {
			sentinels[0].Kill()
			master.Kill()
		})
		c.sellOut()
		c.requireNoFailures()
	})
}

// startRedisCluster returns three masters. The first has a replica, and holds the given key.
func startRedisCluster(t *testing.T, program, key string) []*redisNode {
	ctx := t.Context()
	nodes := make([]*redisNode, 4)
	var firstBus address
	for i := range nodes {
		bus := freeAddress(t)
		nodes[i] = startRedis(t, program, fmt.Sprintf("%scluster-enabled yes\ncluster-port %d\ncluster-node-timeout 1500", replication, bus))
		require.NoError(t, nodes[i].client.Do(ctx, "CLUSTER", "SET-CONFIG-EPOCH", i+1).Err())
		if i == 0 {
			firstBus = bus
			continue
		}
		require.NoError(t, nodes[i].client.Do(ctx, "CLUSTER", "MEET", "127.0.0.1", int(nodes[0].at), int(firstBus)).Err())
	}
	const slots, share = 16384, 16384/3 + 1
	masters, replica := nodes[:3], nodes[3]
	slot, err := replica.client.ClusterKeySlot(ctx, key).Result()
	require.NoError(t, err)
	for i, master := range masters {
		first := (int(slot)/share + i) % len(masters) * share
		require.NoError(t, master.client.ClusterAddSlotsRange(ctx, first, min(first+share, slots)-1).Err())
	}
	eventually(t, func(c *assert.CollectT) {
		assert.NoError(c, replica.client.ClusterReplicate(ctx, masters[0].client.ClusterMyID(ctx).Val()).Err())
	})
	replica.awaitReplicating(t)
	for _, n := range nodes {
		eventually(t, func(c *assert.CollectT) {
			assert.Contains(c, n.client.ClusterInfo(ctx).Val(), "cluster_state:ok")
			assert.Contains(c, n.client.ClusterNodes(ctx).Val(), "slave")
		})
	}
	return masters
}

func TestRedisClusterLosesAMaster(t *testing.T) {
	eachRedis(t, func(t *testing.T, program string) {
		s := newSite(t)
		key := s.Stock.Key(0)
		masters := startRedisCluster(t, program, key)
		s = s.with(t, fmt.Sprintf("ONSALE_REDIS_URL=%s?addr=%s", strings.Replace(masters[0].url(), "redis", "redis+cluster", 1), masters[1].at))
		c := s.newCrowd(s.gateway()).arrive()
		eventually(t, func(c *assert.CollectT) { assert.EqualValues(c, 1, masters[0].client.Exists(t.Context(), key).Val()) })

		c.through("kill -9 of a master", masters[0].Kill)
		c.sellOut()
		c.requireNoFailures()
	})
}
