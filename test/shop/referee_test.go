package shop

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/rig"
)

// referee holds each request and reply that passes it against the OpenAPI
// document, and remembers which operations it saw succeed and fail.
type referee struct {
	t                 *testing.T
	document          *openapi3.T
	router            routers.Router
	next              http.RoundTripper
	succeeded, failed map[string]bool
}

// watch puts a referee between the rig's clients and its gateway.
func watch(t *testing.T, r *rig.Rig) *referee {
	served, err := r.Public.Do(t.Context(), client.Get("/openapi.yaml", nil))
	require.NoError(t, err)
	ref := &referee{t: t, next: r.Public.HTTP.Transport, succeeded: map[string]bool{}, failed: map[string]bool{}}
	ref.document, err = openapi3.NewLoader().LoadFromData(served.Body)
	require.NoError(t, err)
	ref.router, err = gorillamux.NewRouter(ref.document)
	require.NoError(t, err)
	r.Public.HTTP.Transport = ref
	return ref
}

func (ref *referee) RoundTrip(request *http.Request) (*http.Response, error) {
	t := ref.t
	route, parameters, err := ref.router.FindRoute(request)
	require.NoError(t, err, "%s %s", request.Method, request.URL.Path)
	id := route.Operation.OperationID
	input := &openapi3filter.RequestValidationInput{Request: request, PathParams: parameters, Route: route, Options: &openapi3filter.Options{
		AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, IncludeResponseStatus: true, SkipSettingDefaults: true,
	}}
	invalid := openapi3filter.ValidateRequest(t.Context(), input)

	response, err := ref.next.RoundTrip(request)
	require.NoError(t, err)
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	response.Body = io.NopCloser(bytes.NewReader(body))
	assert.NoError(t, openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Status: response.StatusCode, Header: response.Header,
		Body: io.NopCloser(bytes.NewReader(body)), Options: input.Options,
	}), id)

	switch status := response.StatusCode; {
	case status == http.StatusBadRequest:
		assert.Error(t, invalid, "%s: the document allows what the gateway refused: %s", id, body)
		ref.failed[id] = true
	case status > http.StatusBadRequest:
		ref.failed[id] = true
	default:
		assert.NoError(t, invalid, id)
		for name := range request.URL.Query() {
			assert.NotNil(t, route.Operation.Parameters.GetByInAndName("query", name), "%s lacks ?%s", id, name)
		}
		ref.succeeded[id] = true
	}
	return response, nil
}

// requireCoverage makes every operation that can fail do so, and wants every
// one to have succeeded.
func (ref *referee) requireCoverage(stranger *client.Client) {
	for path, item := range ref.document.Paths.Map() {
		for method, operation := range item.Operations() {
			id := operation.OperationID
			assert.True(ref.t, ref.succeeded[id], "no test called %s", id)
			if operation.Responses.Default() != nil {
				_, err := stranger.Do(ref.t.Context(), rig.Raw(method, strings.NewReplacer("{", "", "}", "").Replace(path), ""))
				assert.Error(ref.t, err, id)
				assert.True(ref.t, ref.failed[id], id)
			}
		}
	}
}
