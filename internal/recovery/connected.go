package recovery

import (
	"context"
	"time"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/pg"
	"github.com/payonce/payonce/internal/recovery/db"
)

// A connected account's objects are only in its own lists, and a restore may erase the
// knowledge that the account was ever used. So its first use has three steps: its lists
// are added here, a mark of it is left in the provider's own list, and the lists are read.
// A backup then either has those lists, or is older than the mark, which catching up finds.

// maxAwaited is the most connected accounts of one provider for whose lists all its sending waits after a break.
const maxAwaited = 10

// connectedKinds are those that payonce makes on a connected account.
var connectedKinds = []payment.Kind{payment.Charge, payment.Capture, payment.Refund, payment.Payout}

// AddProvider gives a provider its lists, unless it has them.
func (l *Log) AddProvider(ctx context.Context, provider payment.ProviderName) error {
	return l.queries.AddProviderLists(ctx, string(provider))
}

// IsNew reports whether it is certain that no call was ever made on a connected account.
func (l *Log) IsNew(ctx context.Context, owner Owner) (bool, error) {
	lists, err := l.queries.GetStages(ctx, db.GetStagesParams{
		MaxGapSeconds: maxGap.Seconds(), Providers: []string{string(owner.Provider)}, ConnectedAccounts: []string{"", owner.ConnectedAccount},
	})
	known := stagesOf(lists)
	return len(known[owner]) == 0 && leastStage(known[Owner{Provider: owner.Provider}], payment.Charge) != payment.Behind, err
}

// AddConnected gives a connected account its lists, unless it has them. They are to be
// read from a time before any call on the account, once [Log.SetMarked] has been called.
func (l *Log) AddConnected(ctx context.Context, owner Owner, from time.Time) error {
	return l.addConnected(ctx, owner, from, false)
}

// KeepConnectedMark is [Log.AddConnected] for an account whose mark a pass has found.
func (l *Log) KeepConnectedMark(ctx context.Context, owner Owner, from time.Time) error {
	return l.addConnected(ctx, owner, from, true)
}

func (l *Log) addConnected(ctx context.Context, owner Owner, from time.Time, marked bool) error {
	return l.queries.AddConnectedLists(ctx, db.AddConnectedListsParams{
		Provider: string(owner.Provider), ConnectedAccount: owner.ConnectedAccount, Kinds: pg.Texts(connectedKinds), ReadFrom: from, Marked: marked,
	})
}

// SetMarked notes that the provider holds a mark of a connected account's use.
func (l *Log) SetMarked(ctx context.Context, owner Owner) error {
	return l.queries.SetConnectedMarked(ctx, string(owner.Provider), owner.ConnectedAccount)
}

// PutOff notes that a pass has failed. Other lists' payments wait for it only a little
// longer, and no longer if a connected account refused it.
func (l *Log) PutOff(ctx context.Context, pass Pass, refused bool) error {
	return l.queries.PutOffList(ctx, db.PutOffListParams{
		Provider: string(pass.Provider), ConnectedAccount: pass.ConnectedAccount, Kind: string(pass.Kind), Refused: refused,
	})
}

// DueAccount is a connected account that has a pass due.
type DueAccount struct {
	ConnectedAccount string
	// Unfinished is false if its lists are complete, and only being watched.
	Unfinished bool
}

// DueAccounts lists some of them, those that are furthest behind first.
func (l *Log) DueAccounts(ctx context.Context, provider payment.ProviderName, at Moment, limit int) ([]DueAccount, error) {
	rows, err := l.queries.ListDueConnectedAccounts(ctx, string(provider), at.watchBefore(), pg.Int32(limit))
	return pg.Convert(rows, func(row db.ListDueConnectedAccountsRow) DueAccount { return DueAccount(row) }), err
}
