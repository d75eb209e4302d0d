// Package shop tests what a shop plugs into: the API's description, events,
// webhooks and the example storefront.
package shop

import (
	"testing"

	"github.com/onsale/onsale/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
