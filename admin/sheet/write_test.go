package sheet

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNoCellBecomesAFormula(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@a": "'@a", "\tx": "'\tx", " =1": "' =1", "＝1": "'＝1",
		"a;=1+1": "a;'=1+1", `a;"=1"`: `a;'"=1"`, "a-b@c": "a-b@c", "": "",
	} {
		assert.Equal(t, want, defuse(cell))
	}
}
