package store

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/payonce/payonce/internal/store/db"
)

// SessionLifetime is how long a sign-in to the console lasts.
const SessionLifetime = 12 * time.Hour

// ErrOperatorExists means that a working key already has the name.
var ErrOperatorExists = errors.New("an operator with this name exists")

// Operator is a person with a key to the console.
type Operator struct {
	Name      string
	ReadOnly  bool
	CreatedAt time.Time
	// RevokedAt is zero while the key works.
	RevokedAt time.Time
}

// CreateOperator returns the new operator's key, of which only a hash is kept.
func (s *Store) CreateOperator(ctx context.Context, name string, readOnly bool) (string, error) {
	key := "payonce_operator_" + rand.Text()
	created, err := s.queries.CreateOperator(ctx, name, hashSecret(key), readOnly)
	if err == nil && created == 0 {
		err = ErrOperatorExists
	}
	return key, err
}

// Operators lists all operators by name, revoked ones included.
func (s *Store) Operators(ctx context.Context) ([]Operator, error) {
	rows, err := s.queries.ListOperators(ctx)
	return convert(rows, operatorFromRow), err
}

// RevokeOperator ends an operator's key and sessions, or returns [ErrNotFound].
func (s *Store) RevokeOperator(ctx context.Context, name string) error {
	return oneRow(s.queries.RevokeOperator(ctx, name))
}

// OperatorByKey returns the owner of a key that works, or [ErrNotFound].
func (s *Store) OperatorByKey(ctx context.Context, key string) (Operator, error) {
	row, err := s.queries.GetOperatorByKey(ctx, hashSecret(key))
	return operatorFromRow(row), notFound(err)
}

// SignIn exchanges an operator's key for a session token, or returns [ErrNotFound].
func (s *Store) SignIn(ctx context.Context, key string) (string, error) {
	token, now := rand.Text(), s.Now()
	return token, oneRow(s.queries.CreateSession(ctx, db.CreateSessionParams{
		KeyHash: hashSecret(key), SessionHash: hashSecret(token), Now: now, ExpiresAt: now.Add(SessionLifetime),
	}))
}

// Session returns the operator whose live session it is, or [ErrNotFound].
func (s *Store) Session(ctx context.Context, token string) (Operator, error) {
	row, err := s.queries.GetSession(ctx, hashSecret(token), s.Now())
	return operatorFromRow(row), notFound(err)
}

// SignOut ends a session, if there is one.
func (s *Store) SignOut(ctx context.Context, token string) error {
	return s.queries.DeleteSession(ctx, hashSecret(token))
}

func operatorFromRow(row db.Operator) Operator {
	return Operator{Name: row.Name, ReadOnly: row.ReadOnly, CreatedAt: row.CreatedAt, RevokedAt: time.Time(row.RevokedAt)}
}
