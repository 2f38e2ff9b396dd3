package worker

import "context"

func (w *Worker) reconcileIfDue(context.Context) error { return nil }
