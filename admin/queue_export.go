package admin

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
)

type queueExport struct{ ofSale }

func (*queueExport) Help() string {
	return `Always JSON, one value a line, which keeps every buyer id exact: first the seed, then each place in order of arrival. It works from the opening on.

Example:

  onsale queue export sneaker-drop > draw.jsonl`
}

// drawHeader is the first line of an export. A sale.Place follows for each
// buyer who had joined.
type drawHeader struct {
	Sale     string `json:"sale"`
	SeedHash string `json:"seed_hash"`
	Seed     string `json:"seed"`
	Drawn    int64  `json:"drawn"`
	Joined   int64  `json:"joined"`
}

func (c *queueExport) Run(ctx context.Context, out io.Writer) error {
	view, err := c.view(ctx, c.Sale, 1)
	room := view.Queue
	switch {
	case err != nil:
		return err
	case room == nil:
		return errNoRoom
	case room.Drawn == nil:
		return fmt.Errorf("there is no draw until the sale opens; for now, note the seed's hash: %s", room.SeedHash)
	}
	buffer := bufio.NewWriter(out)
	if err := screen.JSON(buffer, drawHeader{view.ID, room.SeedHash, room.Seed, *room.Drawn, room.Joined}); err != nil {
		return err
	}
	var progress screen.Progress
	defer progress.Done()
	for page, err := range pages[api.Places](ctx, &c.remote, client.Get(c.path("/queue"), query(nil))) {
		for _, place := range page.Places {
			if place.Arrival > room.Joined {
				return cmp.Or(err, buffer.Flush())
			}
			err = cmp.Or(err, screen.JSON(buffer, place))
		}
		if err != nil {
			return fmt.Errorf("%w; the export is incomplete", err)
		}
		if n := len(page.Places); n > 0 && !screen.IsTerminal(out) {
			progress.Tickf("Exported %s of %s", screen.Number(page.Places[n-1].Arrival), screen.Count(room.Joined, "place"))
		}
	}
	return buffer.Flush()
}
