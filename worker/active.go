package worker

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// activeJobs is River middleware that knows which jobs this process is running.
type activeJobs struct {
	river.MiddlewareDefaults

	mu sync.Mutex
	// ended is zero for a job that is running.
	ended map[int64]time.Time
}

// completionLag is how long River may take to mark a job that has ended.
const completionLag = 2 * time.Second

func (a *activeJobs) Work(ctx context.Context, job *rivertype.JobRow, work func(context.Context) error) error {
	a.set(job.ID, time.Time{})
	defer func() { a.set(job.ID, time.Now()) }()
	return work(ctx)
}

func (a *activeJobs) set(id int64, ended time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ended == nil {
		a.ended = map[int64]time.Time{}
	}
	a.ended[id] = ended
}

func (a *activeJobs) list() []int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.ended, func(_ int64, ended time.Time) bool { return !ended.IsZero() && time.Since(ended) > completionLag })
	return slices.Collect(maps.Keys(a.ended))
}
