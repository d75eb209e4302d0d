package rival

import "context"

// ceiling decodes the request and answers at once. Nothing behind the same
// HTTP server can be faster.
type ceiling struct{ *stores }

func (ceiling) sell(_ context.Context, o *order) (*order, error) { return o, nil }
