package admin

import (
	"context"
	"io"
	"iter"
	"strconv"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/shared/api"
	"github.com/onsale/onsale/shared/sale"
)

// pages repeats a request with each next cursor. The gateway works on one page
// while the caller works on the one before.
func pages[Page any](ctx context.Context, r *remote, request client.Request) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		if !request.Query.Has("limit") {
			request.Query.Set("limit", strconv.Itoa(sale.MaxPageSize))
		}
		type reply struct {
			body []byte
			err  error
		}
		next := make(chan reply, 1)
		fetch := func() {
			body, err := r.do(ctx, request)
			next <- reply{body, err}
		}
		for fetch(); ; {
			var page Page
			var paged api.Paged
			got := <-next
			body, err := got.body, got.err
			if err == nil {
				paged, err = decode[api.Paged](r, body)
			}
			if paged.NextCursor != "" {
				request.Query.Set("cursor", paged.NextCursor)
				go fetch()
			}
			if err == nil {
				page, err = decode[Page](r, body)
			}
			if !yield(page, err) || err != nil || paged.NextCursor == "" {
				return
			}
		}
	}
}

// limited is the flag of a command that lists things.
type limited struct {
	Limit uint `default:"100" placeholder:"N" help:"Show this many at most (default: 100); 0 for all."`
}

// listing says how to fetch and show one kind of thing.
type listing[Page, Row any] struct {
	request client.Request
	rows    func(Page) []Row
	// none is said of an empty list.
	none   string
	header string
	cells  func(Row) []string
}

func (l listing[Page, Row]) print(ctx context.Context, out io.Writer, r *remote, o output, limit uint) error {
	rows, err := l.collect(ctx, r, int(limit))
	if err != nil {
		return err
	}
	if limit > 0 && len(rows) > int(limit) {
		rows = rows[:limit]
		defer screen.Notef("There are more; --limit 0 shows all.")
	}
	return show(out, o, rows, func(p *screen.Page) {
		if len(rows) == 0 {
			p.Linef("%s", l.none)
		} else {
			screen.Table(p, l.header, rows, l.cells)
		}
	})
}

// collect reads past the limit, to learn whether there are more.
func (l listing[Page, Row]) collect(ctx context.Context, r *remote, limit int) (rows []Row, _ error) {
	var progress screen.Progress
	defer progress.Done()
	if limit > 0 {
		l.request.Query.Set("limit", strconv.Itoa(min(limit+1, sale.MaxPageSize)))
	}
	for page, err := range pages[Page](ctx, r, l.request) {
		if rows = append(rows, l.rows(page)...); err != nil || limit > 0 && len(rows) > limit {
			return rows, err
		}
		progress.Tickf("Read %s", screen.Number(len(rows)))
	}
	return rows, nil
}
