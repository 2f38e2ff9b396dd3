package api

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseKey(t *testing.T) {
	t.Parallel()
	longest := strings.Repeat("k", 255)
	for value, want := range map[string]string{
		`a`: `a`, `"a"`: `a`, `Order 7`: `Order 7`, `a"b\`: `a"b\`, `"a\"b\\"`: `a"b\`, longest: longest, `"` + longest + `"`: longest,
	} {
		key, err := parseKey(value)
		require.NoError(t, err, value)
		assert.Equal(t, want, key)
	}
	for _, value := range []string{``, `""`, `"`, `"a`, `"a"b`, `"a", "b"`, `"a\n"`, `"a\`, longest + "k", "é", "a\tb", "a\x00", "a\x7f"} {
		_, err := parseKey(value)
		assert.Error(t, err, value)
	}
}

// Exactly the printable strings of 1 to 255 characters are keys, and each is
// the same key when quoted.
func FuzzParseKey(f *testing.F) {
	for _, seed := range []string{`a`, `"a\"b\\"`, `"a`, "é", ""} {
		f.Add(seed)
	}
	wellFormed := regexp.MustCompile(`^[ -~]{1,255}$`)
	f.Fuzz(func(t *testing.T, value string) {
		key, err := parseKey(value)
		if !strings.HasPrefix(value, `"`) {
			require.Equal(t, wellFormed.MatchString(value), err == nil)
		}
		if err != nil {
			return
		}
		require.Regexp(t, wellFormed, key)
		require.Contains(t, []string{key, strconv.Quote(key)}, value)
		again, err := parseKey(strconv.Quote(key))
		require.NoError(t, err)
		require.Equal(t, key, again)
	})
}

func TestPreferredWait(t *testing.T) {
	t.Parallel()
	for value, seconds := range map[string]int{
		"wait=5": 5, `WAIT = "5"`: 5, "respond-async, wait=5; x=y": 5, "wait=5, wait=9": 5, "wait=31": 30, "wait=99999999999999999999": 30,
		"": 0, "wait": 0, "wait=0": 0, "wait=-1": 0, "wait=1.5": 0, "wait=soon": 0, "await=5": 0,
	} {
		assert.Equal(t, time.Duration(seconds)*time.Second, preferredWait(http.Header{"Prefer": {value}}), value)
	}
	assert.Equal(t, 5*time.Second, preferredWait(http.Header{"Prefer": {"respond-async", "wait=5"}}))
}
