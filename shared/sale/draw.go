package sale

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"slices"
)

// Seed fixes the draw of a waiting room. It stays secret until the opening.
type Seed []byte

// Hash is the commitment that is published before the opening.
func (s Seed) Hash() string {
	sum := sha256.Sum256(s)
	return hex.EncodeToString(sum[:])
}

// Lot is a buyer's ticket in the draw. Lower lots go first.
type Lot [16]byte

// Lot is the first half of SHA-256(seed ‖ buyer id). It owes nothing to when
// or how often the buyer joined.
func (s Seed) Lot(buyerID string) Lot {
	sum := sha256.Sum256(append(append(make([]byte, 0, 128), s...), buyerID...))
	return Lot(sum[:])
}

// Draw puts lots into the order of their positions.
func Draw(lots []Lot) { slices.SortFunc(lots, compareLots) }

// PositionOf finds a lot, counting from 1, among those that have been drawn.
func PositionOf(lot Lot, drawn []Lot) int64 {
	i, _ := slices.BinarySearchFunc(drawn, lot, compareLots)
	return int64(i) + 1
}

func compareLots(a, b Lot) int { return bytes.Compare(a[:], b[:]) }
