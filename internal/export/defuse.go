package export

import (
	"strings"
	"unicode"
)

const (
	// formulaSigns start a formula. Spreadsheets set to East Asian languages
	// also take the full-width and small forms.
	formulaSigns = "=+-@＝＋－＠﹦﹢﹣﹫−"
	// cellBreaks start a new cell in a spreadsheet that expects semicolons or
	// tabs, since it does not see the quotes around a field in mid-line.
	cellBreaks = ";\t\r\n"
)

// defuse puts an apostrophe before each sign that a spreadsheet could find at
// the start of a cell, also after trimming, and leaves other text as it is.
func defuse(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	atStart := true
	for i, r := range text {
		if atStart && strings.ContainsRune(formulaSigns, r) || i == 0 && unicode.IsControl(r) {
			out.WriteByte('\'')
		}
		out.WriteRune(r)
		atStart = strings.ContainsRune(cellBreaks, r) || atStart && trimmable(r)
	}
	return out.String()
}

func trimmable(r rune) bool { return r == '"' || unicode.IsSpace(r) || !unicode.IsGraphic(r) }
