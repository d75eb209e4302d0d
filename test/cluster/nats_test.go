package cluster

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/rig"
)

// password is that of every server that these tests configure.
const password = "correct-horse-battery"

// natsBinary is the server of the version that onsale embeds.
var natsBinary = sync.OnceValues(func() ([]byte, error) { return exec.Command("go", "tool", "-n", "nats-server").Output() })

type natsNode struct {
	*rig.Process
	at     address
	config string
}

func startNATS(t *testing.T, more string) *natsNode {
	return startNATSWith(t, fmt.Sprintf("authorization { user: onsale, password: %q }\n%s", password, more))
}

// startNATSWith leaves authentication to the given configuration.
func startNATSWith(t *testing.T, config string) *natsNode {
	n := &natsNode{at: freeAddress(t)}
	n.config = writeFile(t, "nats.conf", fmt.Sprintf("listen: %[1]q\nserver_name: %[1]q\njetstream { store_dir: %q }\n%s", n.at, t.TempDir(), config))
	n.start(t)
	return n
}

func (n *natsNode) start(t *testing.T) {
	path, err := natsBinary()
	require.NoError(t, err)
	n.Process = rig.Spawn(t, exec.Command(strings.TrimSpace(string(path)), "--config", n.config), syscall.SIGKILL)
	n.at.await(t)
}

func (n *natsNode) url() string { return fmt.Sprintf("nats://onsale:%s@%s", password, n.at) }

func startNATSCluster(t *testing.T) (nodes []*natsNode) {
	routes := []address{freeAddress(t), freeAddress(t), freeAddress(t)}
	for _, route := range routes {
		nodes = append(nodes, startNATS(t, fmt.Sprintf(`cluster { name: test, listen: %q, routes: ["nats://%s", "nats://%s", "nats://%s"] }`,
			route, routes[0], routes[1], routes[2])))
	}
	return nodes
}

// awaitReplicas waits until every stream is whole on three nodes, and returns
// the node that leads the first.
func (s *site) awaitReplicas(nodes []*natsNode) (leader *natsNode) {
	conn, err := nats.Connect(nodes[0].url())
	require.NoError(s.t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	require.NoError(s.t, err)
	for partition := rig.Partitions - 1; partition >= 0; partition-- {
		eventually(s.t, func(c *assert.CollectT) {
			stream, err := js.Stream(s.t.Context(), s.Queue.StreamName(partition))
			require.NoError(c, err)
			cluster := stream.CachedInfo().Cluster
			require.Len(c, cluster.Replicas, 2)
			require.True(c, cluster.Replicas[0].Current && cluster.Replicas[1].Current)
			i := slices.IndexFunc(nodes, func(n *natsNode) bool { return n.at.String() == cluster.Leader })
			require.GreaterOrEqual(c, i, 0)
			leader = nodes[i]
		})
	}
	return leader
}

func TestJetStreamClusterLosesANode(t *testing.T) {
	t.Parallel()
	for name, choose := range map[string]func(nodes []*natsNode, leader *natsNode) *natsNode{
		"a stream's leader":     func(_ []*natsNode, leader *natsNode) *natsNode { return leader },
		"the node onsale is on": func(nodes []*natsNode, _ *natsNode) *natsNode { return nodes[0] },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			nodes := startNATSCluster(t)
			// Given one node, onsale is sure to be on it, and must learn of the others.
			s := newSite(t, "ONSALE_NATS_URL="+nodes[0].url())
			c := s.newCrowd(s.gateway()).arrive()

			victim := choose(nodes, s.awaitReplicas(nodes))
			c.through("kill -9", victim.Kill)
			s.env = append(s.env, "ONSALE_NATS_URL="+nodes[0].url()+","+nodes[1].url()+","+nodes[2].url())
			c.through("its return", func() {
				victim.start(t)
				s.awaitReplicas(nodes)
			})
			// The crowd takes attempt_lost for a failure of the test.
			c.sellOut()
		})
	}
}
