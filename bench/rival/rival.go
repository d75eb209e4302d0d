// Package rival holds the usual ways to sell limited stock, each behind the
// same Echo endpoint and each storing an idempotent order.
//
// They do less than onsale: no credentials, rate limits, sale windows, buyer
// limits, ledger or metrics. Every such gap is in their favor.
package rival

import (
	"context"
	"errors"
)

// A Strategy is one design.
type Strategy struct {
	Name  string
	Title string
	// Pools are the connection pool sizes worth trying.
	Pools []int

	open func(*stores) seller
}

// The names of the strategies that the benchmark singles out.
const (
	NoLock      = "no-lock"
	Conditional = "conditional"
	SkipLocked  = "skip-locked"
	Lua         = "lua"
	Ceiling     = "ceiling"
)

// Strategies are all the designs. Those that queue on a row do best with few
// connections, unless there are many rows or nothing is left to queue for.
var Strategies = []Strategy{
	{NoLock, "No lock (oversells)", []int{2, 3, 8, 32}, func(s *stores) seller { return noLock{s} }},
	{"for-update", "SELECT FOR UPDATE", []int{2, 3, 8, 32}, func(s *stores) seller { return forUpdate{s} }},
	{Conditional, "Conditional UPDATE", []int{2, 3, 4, 8, 16, 32}, func(s *stores) seller { return conditional{s} }},
	{"version", "Version column", []int{2, 8, 32}, func(s *stores) seller { return versioned{s} }},
	{"advisory", "Advisory lock", []int{2, 3, 8, 32}, func(s *stores) seller { return advisory{s} }},
	{"redis-lock", "Redis lock", []int{4, 32}, func(s *stores) seller { return newRedisLock(s) }},
	{SkipLocked, "SKIP LOCKED", []int{4, 8, 16, 32, 64}, func(s *stores) seller { return skipLocked{s} }},
	{Lua, "Lua per request", []int{8, 32, 128, 512}, func(s *stores) seller { return seckill{s} }},
	{Ceiling, "Do nothing (ceiling)", []int{1}, func(s *stores) seller { return ceiling{s} }},
}

type seller interface {
	// stock puts units of a SKU on sale.
	stock(ctx context.Context, sale, sku string, units int) error
	// sell takes o's items and stores it. It returns o, or the order that the
	// same key made earlier.
	sell(ctx context.Context, o *order) (*order, error)
}

// A worker is a seller with something to do in the background.
type worker interface {
	work(ctx context.Context) error
}

var (
	errSoldOut = errors.New("sold out")
	// errBusy turns a buyer away although stock may remain.
	errBusy = errors.New("too much contention")
)
