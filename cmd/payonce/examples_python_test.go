//go:build examples

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// This one is behind a tag because it needs python3.
func TestDocumentedPythonExample(t *testing.T) {
	t.Parallel()
	r := newDocsReader(t)
	defer r.stop()
	assert.ElementsMatch(t, []int64{4200, 900, 900, 4200, 4200}, r.follow("docs/guide.md", "sh", "python"))
	assert.Equal(t, 3, r.answersLost())
}
