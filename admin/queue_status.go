package admin

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/shared/sale"
)

type queueStatus struct{ ofSale }

func (*queueStatus) Help() string {
	return `Publish the seed's hash before the opening; queue verify checks the draw against it.

Example:

  onsale queue status sneaker-drop`
}

func (c *queueStatus) Run(ctx context.Context, out io.Writer) error {
	view, err := c.view(ctx, c.Sale, 1)
	if err != nil {
		return err
	}
	return c.printRoom(out, view)
}

var errNoRoom = errors.New("the sale has no waiting room; add waiting_room with `onsale sale edit`")

func (c *ofSale) printRoom(out io.Writer, view sale.View) error {
	room := view.Queue
	if room == nil {
		return errNoRoom
	}
	result := struct {
		*sale.RoomView
		*sale.WaitingRoom
	}{room, view.WaitingRoom}
	return show(out, c.output, result, func(p *screen.Page) {
		p.Field("Sale", view.ID+", "+string(view.State))
		p.Field("Joined", screen.Number(room.Joined))
		p.Field("In the draw", optional(room.Drawn))
		p.Field("Let in", screen.Number(room.NowServing))
		p.Field("Waiting", screen.Number(room.Joined-room.NowServing))
		p.Field("Rate", screen.Number(view.WaitingRoom.AdmitPerMinute)+" a minute"+flag(!room.Admitting, ", but nothing can be bought now"))
		p.Field("Seed hash", room.SeedHash)
		p.Field("Seed", cmp.Or(room.Seed, "secret until the opening"))
	})
}
