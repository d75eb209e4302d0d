package admin

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/onsale/onsale/admin/screen"
	"github.com/onsale/onsale/shared/sale"
)

type queueVerify struct {
	File string   `arg:"" help:"What queue export wrote, or - for standard input."`
	Hash nonEmpty `placeholder:"HEX" help:"The seed's hash, as you noted it before the opening."`
	output
}

func (*queueVerify) Help() string {
	return `Needs no server and no key. Without --hash it shows only that the file agrees with itself.

Exits with 0 if every position is right, 1 on any mismatch, and 2 if the file cannot be read.

Example:

  onsale queue verify draw.jsonl --hash 9f86d081884c7d65...`
}

// verdict is what a check of a draw found.
type verdict struct {
	drawHeader
	Verified  bool `json:"verified"`
	HashGiven bool `json:"hash_given"`
	// Mismatches are the first few.
	Mismatches []string `json:"mismatches"`
}

const maxMismatches = 20

func (v *verdict) mismatchf(format string, args ...any) {
	if len(v.Mismatches) < maxMismatches {
		v.Mismatches = append(v.Mismatches, fmt.Sprintf(format, args...))
	}
}

func (c *queueVerify) Run(out io.Writer) error {
	header, places, err := readDraw(c.File)
	if err != nil {
		return cannotCheck{fmt.Errorf("%s cannot be read as a queue export: %s", c.File, screen.Clean(err.Error()))}
	}
	v := verifyDraw(header, places, string(c.Hash))
	err = show(out, c.output, v, func(p *screen.Page) {
		for _, mismatch := range v.Mismatches {
			p.Linef("Mismatch: %s.", mismatch)
		}
		if v.Verified {
			p.Linef("Every position in %s is right: %s drawn by the seed, then %s in order of arrival.",
				v.Sale, screen.Number(v.Drawn), screen.Number(v.Joined-v.Drawn))
			p.Linef("The seed's hash is %s%s.", v.SeedHash, cmp.Or(flag(v.HashGiven, ", as you noted"), "; compare it with the one published before the opening"))
		}
	})
	if !v.Verified {
		return errors.New("the draw does not verify")
	}
	return err
}

func readDraw(path string) (header drawHeader, places []sale.Place, err error) {
	file, err := open(path)
	if err != nil {
		return header, nil, err
	}
	defer file.Close()
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	lines.Scan()
	if err := cmp.Or(lines.Err(), sale.Decode(lines.Bytes(), &header)); err != nil {
		return header, nil, fmt.Errorf("line 1: %w", err)
	}
	for n := 2; lines.Scan(); n++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		if len(places) == sale.MaxPlaces {
			return header, nil, fmt.Errorf("a waiting room has %s at most", screen.Count(sale.MaxPlaces, "place"))
		}
		var place sale.Place
		if err := sale.Decode(lines.Bytes(), &place); err != nil {
			return header, nil, fmt.Errorf("line %d: %w", n, err)
		}
		places = append(places, place)
	}
	return header, places, lines.Err()
}

func verifyDraw(header drawHeader, places []sale.Place, notedHash string) verdict {
	v := verdict{drawHeader: header, HashGiven: notedHash != ""}
	seed, err := hex.DecodeString(header.Seed)
	hash := sale.Seed(seed).Hash()
	if err != nil || hash != header.SeedHash {
		v.mismatchf("the seed does not have the hash that the export states")
	}
	if v.HashGiven && !strings.EqualFold(strings.TrimSpace(notedHash), hash) {
		v.mismatchf("the seed's hash is %s, not the one you noted", hash)
	}
	if int64(len(places)) != header.Joined || header.Drawn < 0 || header.Drawn > header.Joined {
		v.mismatchf("the export has %d places, but says that %d joined and %d were drawn", len(places), header.Joined, header.Drawn)
	} else {
		v.checkPlaces(seed, places)
	}
	v.Verified = len(v.Mismatches) == 0
	return v
}

func (v *verdict) checkPlaces(seed sale.Seed, places []sale.Place) {
	lots := make([]sale.Lot, v.Drawn)
	for i := range lots {
		lots[i] = seed.Lot(places[i].BuyerID)
	}
	sale.Draw(lots)
	seen := make(map[string]bool, len(places))
	for i, place := range places {
		arrival := int64(i + 1)
		position := arrival
		if arrival <= v.Drawn {
			position = sale.PositionOf(seed.Lot(place.BuyerID), lots)
		}
		switch {
		case seen[place.BuyerID]:
			v.mismatchf("buyer %q has two places", place.BuyerID)
		case place.Arrival != arrival:
			v.mismatchf("buyer %q is listed where arrival %d should be", place.BuyerID, arrival)
		case place.Position != position:
			v.mismatchf("buyer %q has position %d, and should have %d", place.BuyerID, place.Position, position)
		}
		seen[place.BuyerID] = true
	}
}
