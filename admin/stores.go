package admin

import (
	"context"
	"fmt"

	"github.com/onsale/onsale/internal/settings"
)

// stores is the flags of a command that needs no gateway.
type stores struct {
	settings.Stores `embed:"" group:"Connection"`
	settings.Dir    `embed:"" group:"Connection"`
}

// connect uses the stores of `onsale dev` only if none was given: a mixture
// would compare, and repair, one installation against another.
func (s stores) connect(ctx context.Context) (*settings.Connections, error) {
	if s.Stores != (settings.Stores{}) {
		return s.Connect(ctx, settings.Streams{}, nil)
	}
	dev, err := s.Load()
	if err != nil {
		return nil, err
	}
	connections, err := dev.Connect(ctx, settings.Streams{}, nil)
	if err != nil && dev.PostgresURL != "" {
		return nil, fmt.Errorf("is `onsale dev` running in %s? %w", s.Dir.Dir, err)
	}
	return connections, err
}

// cannotCheck makes the command exit with 2, as opposed to 1 for a check that
// was made and failed.
type cannotCheck struct{ error }

func (cannotCheck) ExitCode() int { return 2 }
