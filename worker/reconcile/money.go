package reconcile

import (
	"fmt"
	"strings"

	"github.com/bojanz/currency"
)

// money writes an amount for a person. The provider's code may be unknown to us.
func money(minorUnits int64, code string) string {
	amount, err := currency.NewAmountFromInt64(minorUnits, strings.ToUpper(code))
	if err != nil {
		return fmt.Sprintf("%d minor units of %q", minorUnits, code)
	}
	return amount.String()
}
