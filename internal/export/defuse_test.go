package export

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNoCellStartsAFormula(t *testing.T) {
	t.Parallel()
	for _, before := range []string{"", " ", "\u00a0", "\u3000", "\u200b", "\ufeff", `"`, "a;", `a; "`, "a\t", "a\r", "a\r\n "} {
		for sign := range strings.FieldsSeq("= + - @ ＝ ＋ － ＠") {
			assert.Equal(t, before+"'"+sign+"SUM(1-2)", defuse(before+sign+"SUM(1-2)"))
		}
	}
	assert.Equal(t, "'\t'=1", defuse("\t=1"))
	assert.Equal(t, "'\r'=1", defuse("\r=1"))
}

func TestOrdinaryTextIsUntouched(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"", "order-12", "ann@example.com", "a = b, c + d", "one; two\nthree", `"quoted"`, " padded ", "注文 42", "42.00"} {
		assert.Equal(t, text, defuse(text))
	}
}
