package main

import (
	"hash/fnv"
	"math/rand/v2"
)

// seeded gives each named part of a run a sequence of its own, which does not
// depend on how the parts interleave.
func seeded(seed uint64, name string) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return rand.New(rand.NewPCG(seed, hash.Sum64())) //nolint:gosec // A run must be repeatable.
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
