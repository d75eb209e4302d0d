package gateway

import (
	"maps"
	"regexp"
	"slices"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/shared/event"
	"github.com/onsale/onsale/shared/sale"
)

// These tests hold the document against the code. Those in test/shop hold it
// against real requests and replies.

func openAPIDocument(t *testing.T) *openapi3.T {
	document, err := openapi3.NewLoader().LoadFromData(openAPI)
	require.NoError(t, err)
	require.NoError(t, document.Validate(t.Context()))
	return document
}

func TestOpenAPIHasEveryRouteWithItsAccess(t *testing.T) {
	served := map[string]access{"GET /healthz": anyone, "GET /readyz": anyone}
	parameter := regexp.MustCompile(`:(\w+)`)
	for _, r := range new(gateway).routes() {
		served[r.method+" "+parameter.ReplaceAllString(r.path, "{$1}")] = r.access
	}

	schemes := map[string]access{"buyerToken": buyers, "shopKey": shop, "adminKey": admin}
	described := map[string]access{}
	for path, item := range openAPIDocument(t).Paths.Map() {
		for method, operation := range item.Operations() {
			described[method+" "+path] = anyone
			// The least credential is listed first.
			if security := *operation.Security; len(security) > 0 {
				for scheme := range security[0] {
					described[method+" "+path] = schemes[scheme]
				}
			}
		}
	}
	assert.Equal(t, served, described)
}

func TestOpenAPIHasEveryWord(t *testing.T) {
	schemas := openAPIDocument(t).Components.Schemas
	assert.ElementsMatch(t, slices.Collect(maps.Keys(statuses)), enumOf[sale.Reason](schemas["ProblemCode"]))
	assert.ElementsMatch(t, sale.Statuses, enumOf[sale.Status](schemas["Status"]))
	assert.ElementsMatch(t, sale.Kinds, enumOf[sale.Kind](schemas["LedgerKind"]))
	assert.ElementsMatch(t, event.Types, enumOf[event.Type](schemas["EventType"]))
}

func enumOf[Word ~string](schema *openapi3.SchemaRef) (words []Word) {
	for _, word := range schema.Value.Enum {
		words = append(words, Word(word.(string)))
	}
	return words
}
