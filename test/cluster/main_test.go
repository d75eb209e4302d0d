// Package cluster runs onsale as many processes, and against the clustered
// forms of its stores, and takes one part away at a time.
//
// The tests wait patiently and log how long selling stopped. To measure that:
//
//	go test ./test/cluster -run TestTakeover -v -orders 1000000
package cluster

import (
	"flag"
	"testing"

	"github.com/onsale/onsale/internal/rig"
)

var (
	storedOrders = flag.Int("orders", 10, "orders to sell before TestTakeover stops anything")
	rate         = flag.Int("rate", 40, "buyers who arrive each second, per sale")
)

func TestMain(m *testing.M) { rig.Main(m) }
