package store

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/store/db"
	"github.com/payonce/payonce/internal/testdb"
)

func TestAPipelineCommitsAllOrNothing(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	s, err := Open(ctx, Config{URL: testdb.New(t)})
	require.NoError(t, err)
	t.Cleanup(s.Close)
	_, err = s.pool.Exec(ctx, "ALTER TABLE provider_notices ADD CHECK (type <> 'refused')")
	require.NoError(t, err)

	refuse := func(q *db.Queries) error { return q.InsertNotice(ctx, "bad", "refused", "bad") }
	readRows := func(q *db.Queries) error { _, err := q.GetPayments(ctx, nil); return err }
	readRow := func(q *db.Queries) error { _, err := q.GetDeployment(ctx); return err }
	errOurs := errors.New("changed our mind")
	type step = func(*db.Queries) error
	misread := func(q *db.Queries) error { _, err := q.GetPaymentIDByProviderRef(ctx, "\x00"); return err }
	ignore := func(failing step) step {
		return func(q *db.Queries) error { assert.Error(t, failing(q)); return nil }
	}
	for _, tc := range []struct {
		name  string
		steps []step
		// fault is in the error, or empty for a commit.
		fault string
	}{
		{"only writes", nil, ""},
		{"reads between", []step{readRows, readRow}, ""},
		{"refused with the commit", []step{refuse}, "23514"},
		{"refused before rows", []step{refuse, readRows}, "23514"},
		{"refused before a row", []step{refuse, readRow}, "23514"},
		{"a refusal ignored", []step{refuse, ignore(readRows)}, "23514"},
		{"a failed read ignored", []step{readRows, ignore(misread)}, "rollback"},
		{"given up", []step{readRows, func(*db.Queries) error { return errOurs }}, errOurs.Error()},
	} {
		err := s.inPipeline(ctx, func(q *db.Queries) error {
			err := q.InsertNotice(ctx, tc.name, "", tc.name)
			for i := 0; i < len(tc.steps) && err == nil; i++ {
				err = tc.steps[i](q)
			}
			return err
		})
		if tc.fault == "" {
			require.NoError(t, err, tc.name)
		} else {
			require.ErrorContains(t, err, tc.fault, tc.name)
		}
		stored, err := s.queries.NoticeExists(ctx, tc.name)
		require.NoError(t, err)
		assert.Equal(t, tc.fault == "", stored, tc.name)
	}
	assert.EqualValues(t, 1, s.pool.Stat().NewConnsCount(), "a failure costs no connection")
}
