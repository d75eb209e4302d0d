package salefile

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/goccy/go-yaml/ast"
)

// Aliases let a short file stand for a huge or an endless one.
const (
	maxExpandedBytes = 96 << 20
	maxDepth         = 32
)

var (
	// textFields keep what was typed, though YAML would make 007 the number 7.
	textFields = []string{"id", "name", "currency", "sku", "pool"}
	// Any other spelling of a number stays a string, which is then refused.
	wholeNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]*)$`)
	timestamp   = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d:[\d.]+) ?([+-]\d\d):?(\d\d)$`)
)

// converter turns YAML into JSON, so that one parser checks every sale.
type converter struct {
	out      *jsontext.Encoder
	anchors  map[string]ast.Node
	expanded int
}

func toJSON(root ast.Node) ([]byte, error) {
	var data bytes.Buffer
	c := converter{out: jsontext.NewEncoder(&data), anchors: map[string]ast.Node{}}
	err := c.value(root, "", 0)
	return data.Bytes(), err
}

// resolve sees through anchors, aliases and tags.
func (c *converter) resolve(node ast.Node, depth int) (ast.Node, error) {
	if c.expanded += 16 + len(node.GetToken().Value); c.expanded > maxExpandedBytes || depth > maxDepth {
		return nil, errorAt(node, "the sale is too large or nested too deeply")
	}
	switch n := node.(type) {
	case *ast.AnchorNode:
		c.anchors[n.Name.GetToken().Value] = n.Value
		node = n.Value
	case *ast.AliasNode:
		if node = c.anchors[n.Value.GetToken().Value]; node == nil {
			return nil, errorAt(n, "no such anchor; quote text that starts with *")
		}
	case *ast.TagNode:
		if n.Start.Value != "!!str" {
			return nil, errorAt(n, "tags are not used here; quote text that starts with !")
		}
		node = n.Value
	case *ast.LiteralNode:
		node = n.Value
	default:
		return node, nil
	}
	return c.resolve(node, depth+1)
}

func (c *converter) value(node ast.Node, field string, depth int) error {
	node, err := c.resolve(node, depth)
	if err != nil {
		return err
	}
	switch n := node.(type) {
	case *ast.MappingNode:
		return cmp.Or(c.out.WriteToken(jsontext.BeginObject), c.members(n, map[string]bool{}, depth+1), c.out.WriteToken(jsontext.EndObject))
	case *ast.SequenceNode:
		err = c.out.WriteToken(jsontext.BeginArray)
		for i := 0; i < len(n.Values) && err == nil; i++ {
			err = c.value(n.Values[i], "", depth+1)
		}
		return cmp.Or(err, c.out.WriteToken(jsontext.EndArray))
	case *ast.NullNode:
		return c.out.WriteToken(jsontext.Null)
	}
	switch text := node.GetToken().Value; {
	case slices.Contains(textFields, field):
		return c.out.WriteToken(jsontext.String(text))
	case wholeNumber.MatchString(text) || node.Type() == ast.BoolType:
		return c.out.WriteValue(jsontext.Value(strings.ToLower(text)))
	default:
		text = strings.Replace(text, "Z", "+00:00", 1)
		return c.out.WriteToken(jsontext.String(timestamp.ReplaceAllString(text, "${1}T$2$3:$4")))
	}
}

// members writes a mapping's own fields, then any others that it merges in.
func (c *converter) members(mapping *ast.MappingNode, written map[string]bool, depth int) error {
	var merges []ast.Node
	for _, member := range mapping.Values {
		switch field := member.Key.GetToken().Value; {
		case member.Key.IsMergeKey():
			merges = append(merges, member.Value)
		case !written[field]:
			written[field] = true
			if err := cmp.Or(c.out.WriteToken(jsontext.String(field)), c.value(member.Value, field, depth)); err != nil {
				return err
			}
		}
	}
	for _, merge := range merges {
		node, err := c.resolve(merge, depth)
		if err != nil {
			return err
		}
		merged, ok := node.(*ast.MappingNode)
		if !ok {
			return errorAt(merge, "<< takes one mapping")
		}
		if err := c.members(merged, written, depth+1); err != nil {
			return err
		}
	}
	return nil
}
