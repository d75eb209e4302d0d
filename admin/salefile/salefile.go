// Package salefile reads and writes a sale as YAML or JSON.
package salefile

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"github.com/onsale/onsale/shared/sale"
)

// Parse reads and checks a sale. An error names the field and its line.
func Parse(text string) (sale.Definition, error) {
	data := []byte(text)
	if !jsontext.Value(data).IsValid() {
		root, err := document(text)
		if err != nil {
			return sale.Definition{}, err
		}
		if data, err = toJSON(root); err != nil {
			return sale.Definition{}, err
		}
	}
	def, err := sale.ParseDefinition(data)
	if err == nil {
		err = cmp.Or(sale.RequireText("id", def.ID, sale.MaxTextBytes), sale.CheckID("id", def.ID))
	}
	if err != nil {
		return def, locate(text, err)
	}
	return def, nil
}

func document(text string) (root ast.Node, err error) {
	file, err := parser.ParseBytes([]byte(text), 0)
	if bad, ok := errors.AsType[yaml.Error](err); ok && bad.GetToken() != nil {
		line, advice := bad.GetToken().Position.Line, ""
		if lines := strings.Split(text, "\n"); line >= 1 && line <= len(lines) && strings.ContainsAny(lines[line-1], "\t\u00a0") {
			advice = "; it has a tab or a no-break space, where YAML takes only plain spaces"
		}
		return nil, fmt.Errorf("line %d: %s%s", line, bad.GetMessage(), advice)
	} else if err != nil {
		return nil, err
	}
	for _, doc := range file.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if root != nil {
			return nil, errorAt(doc.Body, "a second document starts here; a file holds one sale")
		}
		root = doc.Body
	}
	if root == nil {
		return nil, errors.New("is empty; a sale needs an id and skus")
	}
	return root, nil
}

func errorAt(node ast.Node, message string) error {
	return fmt.Errorf("line %d: %s", node.GetToken().Position.Line, message)
}

// locate adds the line of the field that the problem starts with or, if the
// field is missing, of what should contain it.
func locate(text string, problem error) error {
	root, _ := document(text)
	field, _, _ := strings.Cut(problem.Error(), ": ")
	for root != nil && field != "" {
		if path, err := yaml.PathString("$." + field); err == nil {
			if node, _ := path.FilterNode(root); node != nil {
				return errorAt(node, problem.Error())
			}
		}
		field = field[:max(0, strings.LastIndexAny(field, ".["))]
	}
	return problem
}
