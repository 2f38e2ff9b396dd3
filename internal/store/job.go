package store

import (
	"context"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/store/db"
	"github.com/payonce/payonce/jobs"
)

// newJobs are River jobs to insert, one for each payment.
type newJobs struct {
	payments   []zeronull.UUID
	queues     []string
	priorities []int16
}

func (j *newJobs) add(id payment.ID, queue string, priority int16) {
	j.payments = append(j.payments, zeronull.UUID(id))
	j.queues = append(j.queues, queue)
	j.priorities = append(j.priorities, priority)
}

// insert is plain SQL, because River's client would add three round trips.
func (j *newJobs) insert(ctx context.Context, queries *db.Queries) error {
	if len(j.payments) == 0 {
		return nil
	}
	return queries.InsertJobs(ctx, j.payments, j.queues, j.priorities)
}

// queueFor is stored with the payment, so that the sweep need not decode it.
func queueFor(p *payment.Payment) string {
	switch {
	case p.Checking():
		return jobs.QueueCheck
	case p.Priority == payment.Low:
		return jobs.QueueSendLow
	}
	return jobs.QueueSend
}
