// Package sale holds what onsale means: sales, orders, and the rules that
// decide who gets which unit. It does no I/O, so every stage can share it and
// every rule can be tested without a server.
//
// Three words keep one meaning throughout. An intent is accepted once the
// queue has stored it, reserved once Redis has set stock aside for it, and
// committed once PostgreSQL has recorded its verdict. Only the last is final.
package sale

//go:generate go tool msgp -file . -o wire_gen.go -io=false -tests=false

// Types cross NATS as MessagePack arrays. Add fields at the end only: queued
// envelopes and stored outcomes outlive the process that wrote them.
//
//msgp:timezone utc
//msgp:vartuple Intent Item Order Line Problem Verdict Outcome Changes Entry Move CodeUse Revision PoolCount Cursor Batch Decided Rejection
//msgp:ignore Terms Definition PoolSpec SKUSpec Phase WaitingRoom Waitlist Catalog Listing Pool Counts Header Edit Adjustment
//msgp:ignore View SKUView PoolView RoomView Summary Change Command Code CodeKey CodeBatch Buyer Facts Journal Round Demand Query
//msgp:ignore Room Supply Standing Place Lot Wish Waiter Question Selection Whereabouts Seed LedgerLine Action Mode State PoolKind Availability PlaceState WaiterState
