package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPlanFollowsItsSeed(t *testing.T) {
	t.Parallel()
	first := newPlan(1, 2000, 30)
	assert.Equal(t, first, newPlan(1, 2000, 30))
	assert.NotEqual(t, first, newPlan(2, 2000, 30))
}

func TestPlanHasEveryFaultWithinTheLoad(t *testing.T) {
	t.Parallel()
	for _, size := range []int{1, 300, 100_000} {
		for _, count := range []int{len(deck()), 200} {
			struck := 0
			types := map[fault]bool{}
			for _, f := range newPlan(7, size, count) {
				assert.Less(t, f.after, size)
				types[fault{harm: f.harm, role: f.role}] = true
				if f.role != "" || f.harm == crash {
					struck++
				}
			}
			assert.Equal(t, count, struck)
			for _, f := range append(deck(), fault{harm: outage}, fault{harm: script}) {
				assert.True(t, types[f], "no %s %s", f.role, f.harm)
			}
		}
	}
}
