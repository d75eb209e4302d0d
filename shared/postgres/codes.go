package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/onsale/onsale/shared/sale"
)

const codeColumns = `code, phase, max_uses, uses, revoked`

// AddCodes stores the batch's codes and returns how many were new. Known ones
// keep their uses and stay revoked, so importing a list twice is harmless.
func (s *Store) AddCodes(ctx context.Context, ref sale.Ref, batch sale.CodeBatch) (int64, error) {
	return s.changeCodes(ctx, ref, &batch, func(tx pgx.Tx, codes []string) (int64, error) {
		tag, err := tx.Exec(ctx, `
			INSERT INTO codes (sale, code, phase, max_uses) SELECT $1, unnest($2::text[]), $3, $4 ON CONFLICT DO NOTHING`,
			ref, codes, batch.Phase, batch.MaxUses)
		return tag.RowsAffected(), err
	})
}

// RevokeCodes keeps the batch's codes from making further orders, and returns
// how many had not been revoked before.
func (s *Store) RevokeCodes(ctx context.Context, ref sale.Ref, batch sale.CodeBatch) (int64, error) {
	return s.changeCodes(ctx, ref, &batch, func(tx pgx.Tx, codes []string) (int64, error) {
		tag, err := tx.Exec(ctx, `UPDATE codes SET revoked = true WHERE sale = $1 AND code = ANY ($2) AND NOT revoked`, ref, codes)
		return tag.RowsAffected(), err
	})
}

// changeCodes works in short transactions without the partition's lock, so that
// a long list never stalls the sale. Both changes are safe to repeat.
func (s *Store) changeCodes(ctx context.Context, ref sale.Ref, batch *sale.CodeBatch, change func(pgx.Tx, []string) (int64, error)) (total int64, err error) {
	catalog, err := s.Catalog(ctx, ref)
	if err != nil {
		return 0, err
	}
	if err := batch.Normalize(&catalog.Terms); err != nil {
		return 0, err
	}
	for codes := range slices.Chunk(batch.Codes, 20_000) {
		var changed int64
		err := s.write(ctx, func(tx pgx.Tx) (err error) {
			changed, err = change(tx, codes)
			return err
		})
		if err != nil {
			return total, err
		}
		total += changed
	}
	return total, nil
}

// Codes lists a sale's codes in alphabetical order.
func (s *Store) Codes(ctx context.Context, ref sale.Ref, after string, limit int) ([]sale.Code, error) {
	return collect(ctx, s.pool, pgx.RowToStructByPos[sale.Code],
		`SELECT `+codeColumns+` FROM codes WHERE sale = $1 AND code > $2 ORDER BY code LIMIT $3`, ref, after, limit)
}
