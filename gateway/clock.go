package gateway

import (
	"sync/atomic"
	"time"
)

// clock tells PostgreSQL's time, so that tokens and passes expire at the same
// moment on every gateway, whatever its own clock says.
type clock struct{ offset atomic.Int64 }

func (c *clock) now() time.Time { return time.Now().Add(time.Duration(c.offset.Load())) }

// set corrects the clock by as little as agrees with a reading, which was true
// at some instant while it was being taken.
func (c *clock) set(read func() (time.Time, error)) error {
	before := time.Now()
	theirs, err := read()
	if err == nil {
		c.offset.Store(int64(min(max(0, time.Until(theirs)), theirs.Sub(before))))
	}
	return err
}
