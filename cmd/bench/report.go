package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

// table is the benchmark's result, in Markdown.
type table struct{ rows []string }

// add reports a figure that has no target.
func (t *table) add(measure, result string) {
	t.rows = append(t.rows, "| "+measure+" | "+result+" | |")
}

func (t *table) judge(measure, result, target string, met bool) {
	verdict := "**missed**"
	if met {
		verdict = "met"
	}
	t.rows = append(t.rows, "| "+measure+" | "+result+" | "+target+": "+verdict+" |")
}

func (t *table) atLeast(measure string, ratio, target float64) {
	t.judge(measure, fmt.Sprintf("%.2f×", ratio), fmt.Sprintf("≥ %g×", target), ratio >= target)
}

func (t *table) atMost(measure string, ratio, target float64) {
	t.judge(measure, fmt.Sprintf("%.2f×", ratio), fmt.Sprintf("≤ %g×", target), ratio <= target)
}

func (t *table) print(w io.Writer) error {
	_, err := fmt.Fprintf(w, "| Measure | Result | Target |\n|---|---|---|\n%s\n", strings.Join(t.rows, "\n"))
	return err
}

func progress(line string) { fmt.Fprintln(os.Stderr, time.Now().Format(time.TimeOnly), line) }

func quantile(values []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[min(int(q*float64(len(sorted))), len(sorted)-1)]
}

// median is that of one figure from each round.
func median[Round any](rounds []Round, figure func(Round) float64) float64 {
	values := make([]float64, len(rounds))
	for i, round := range rounds {
		values[i] = figure(round)
	}
	return quantile(values, 0.5)
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
