package sale

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Reason is the stable word by which a client tells problems apart.
type Reason string

// Why an attempt is refused.
const (
	KeyReused         Reason = "idempotency_key_reused"
	UnknownSKU        Reason = "unknown_sku"
	NotOpen           Reason = "sale_not_open"
	AdmissionRequired Reason = "admission_required"
	CodeInvalid       Reason = "code_invalid"
	LimitReached      Reason = "limit_reached"
	SoldOut           Reason = "sold_out"
	Unprocessable     Reason = "unprocessable"
	AttemptLost       Reason = "attempt_lost"
)

// Why a change to an order or a sale is refused.
const (
	InvalidTransition Reason = "invalid_transition"
	AlreadyPaid       Reason = "already_paid"
	HoldExpired       Reason = "hold_expired"
	StockInUse        Reason = "stock_in_use"
	VersionConflict   Reason = "version_conflict"
	VersionRequired   Reason = "version_required"
)

// Why any request can fail.
const (
	InvalidRequest Reason = "invalid_request"
	Unauthorized   Reason = "unauthorized"
	Forbidden      Reason = "forbidden"
	NotFound       Reason = "not_found"
	TooLarge       Reason = "too_large"
	RateLimited    Reason = "rate_limited"
	Unavailable    Reason = "unavailable"
)

// Problem is an error that the caller is meant to read.
type Problem struct {
	Code     Reason    `json:"code"`
	SKUs     []string  `json:"skus,omitempty"`
	OrderIDs []OrderID `json:"order_ids,omitempty"`
	// Detail stays off the wire: refusals come by the million, and Error can
	// word each from its code.
	Detail string `json:"detail" msg:"-"`
}

// Equal reports whether both say the same.
func (p *Problem) Equal(other *Problem) bool {
	return p.Code == other.Code && p.Detail == other.Detail && slices.Equal(p.SKUs, other.SKUs) && slices.Equal(p.OrderIDs, other.OrderIDs)
}

// CodeOf is the code of a problem, and empty for any other error.
func CodeOf(err error) Reason {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem.Code
	}
	return ""
}

// Problemf returns a Problem with a formatted detail.
func Problemf(code Reason, format string, args ...any) *Problem {
	return &Problem{Code: code, Detail: fmt.Sprintf(format, args...)}
}

// Invalidf reports bad input in the named field.
func Invalidf(field, format string, args ...any) *Problem {
	return &Problem{Code: InvalidRequest, Detail: field + ": " + fmt.Sprintf(format, args...)}
}

var refusalDetails = map[Reason]string{
	KeyReused:         "this Idempotency-Key made an order with another cart",
	UnknownSKU:        "the sale has no such SKU",
	NotOpen:           "the sale is not open",
	AdmissionRequired: "join the waiting room and send its pass in Admission-Pass",
	CodeInvalid:       "a valid code is required",
	LimitReached:      "this order would take the buyer past a limit",
	SoldOut:           "not enough stock",
	Unprocessable:     "the order could not be stored",
	AttemptLost:       "the queue lost this attempt and no order came of it; retry with the same key",
}

func (p *Problem) Error() string {
	switch {
	case p.Detail != "":
		return p.Detail
	case len(p.SKUs) > 0:
		return refusalDetails[p.Code] + ": " + strings.Join(p.SKUs, ", ")
	default:
		return refusalDetails[p.Code]
	}
}
