package sale

import (
	"slices"
	"strings"
	"unicode"
)

// Code opens a phase that requires one.
type Code struct {
	Code string `json:"code"`
	// Phase is empty if the code opens every phase.
	Phase   string `json:"phase,omitempty"`
	MaxUses int64  `json:"max_uses"`
	Uses    int64  `json:"uses"`
	Revoked bool   `json:"revoked"`
}

// CodeKey names a code across all sales.
type CodeKey struct {
	Sale Ref
	Code string
}

// NormalizeCode forgives letter case and white space.
func NormalizeCode(code string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, code)
}

// left is how many more orders may use the code.
func (c *Code) left() int64 {
	if c == nil || c.Revoked {
		return 0
	}
	return c.MaxUses - c.Uses
}

func (c *Code) opens(p *Phase) bool { return c.left() > 0 && (c.Phase == "" || c.Phase == p.ID) }

// CodeBatch is a list of codes to add or to revoke.
type CodeBatch struct {
	Codes   []string `json:"codes"`
	Phase   string   `json:"phase,omitempty"`
	MaxUses *int64   `json:"max_uses,omitzero"`
}

// Normalize checks the batch, tidies and sorts its codes, and drops repeats.
// A code has one use unless the batch says otherwise.
func (b *CodeBatch) Normalize(terms *Terms) error {
	if len(b.Codes) == 0 || len(b.Codes) > MaxCodesPerCall {
		return Invalidf("codes", "must have 1 to %d entries", MaxCodesPerCall)
	}
	if b.Phase != "" && !slices.ContainsFunc(terms.Phases, func(p Phase) bool { return p.ID == b.Phase }) {
		return Invalidf("phase", "the sale has no phase %q", b.Phase)
	}
	err := checkEach("codes", b.Codes, func(code *string) error {
		*code = NormalizeCode(*code)
		return RequireText("code", *code, MaxCodeBytes)
	})
	if err != nil {
		return err
	}
	slices.Sort(b.Codes)
	b.Codes = slices.Compact(b.Codes)
	if b.MaxUses == nil {
		b.MaxUses = new(int64(1))
	}
	return checkLimit("max_uses", b.MaxUses)
}
