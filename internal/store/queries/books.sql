-- These two page through time by merging the ranges of payments_listed, which
-- spares the hot path an index. A page is one snapshot of every status, so a
-- payment whose status changes between pages is still listed once.

-- name: ListPaymentsAfter :many
SELECT * FROM payments WHERE id = ANY(ARRAY(
    SELECT oldest.id FROM accounts a
    CROSS JOIN unnest(@kinds::text[]) AS wanted_kind
    CROSS JOIN unnest(@statuses::text[]) AS wanted_status
    CROSS JOIN LATERAL (
        SELECT p.id, p.created_at FROM payments p
        WHERE p.account_id = a.id AND p.kind = wanted_kind AND p.status = wanted_status
            AND (p.created_at, p.id) > (@after::timestamptz, coalesce(@after_id::uuid, '00000000-0000-0000-0000-000000000000'))
            AND p.created_at < @until::timestamptz
        ORDER BY p.created_at, p.id LIMIT @max_rows::integer
    ) AS oldest
    ORDER BY oldest.created_at, oldest.id LIMIT @max_rows::integer
))
ORDER BY created_at, id;

-- name: ListEntriesBefore :many
SELECT newest.id, newest.status, newest.created_at FROM accounts a
CROSS JOIN unnest(@statuses::text[]) AS wanted
CROSS JOIN LATERAL (
    SELECT p.id, p.status, p.created_at FROM payments p
    WHERE p.account_id = a.id AND p.kind = @kind AND p.status = wanted
        AND (p.created_at, p.id) < (@before::timestamptz, coalesce(@before_id::uuid, '00000000-0000-0000-0000-000000000000'))
        AND p.created_at >= @since::timestamptz
    ORDER BY p.created_at DESC, p.id DESC LIMIT @max_rows::integer
) AS newest
ORDER BY newest.created_at DESC, newest.id DESC LIMIT @max_rows::integer;

-- name: ListAccountNames :many
SELECT id, name FROM accounts;

-- name: GetPaymentsByProviderRefs :many
SELECT * FROM payments WHERE provider_ref = ANY(@refs::text[]) AND provider_ref <> '';

-- Returns no row if this run has recorded the finding already.
-- name: RecordMismatch :one
INSERT INTO findings (type, payment_id, provider_ref, detail, object_kind, checked_at) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (payment_id, provider_ref, type) DO UPDATE SET detail = excluded.detail, checked_at = excluded.checked_at
WHERE findings.checked_at IS DISTINCT FROM excluded.checked_at
RETURNING (dismissed_at IS NOT NULL)::boolean AS dismissed;

-- name: ListUncheckedMismatches :many
SELECT id, type, payment_id, provider_ref, detail, object_kind FROM findings
WHERE id > @after_id AND dismissed_at IS NULL AND object_kind <> '' AND checked_at < @run::timestamptz
ORDER BY id LIMIT @max_rows::integer;

-- name: ClearMismatch :execrows
DELETE FROM findings WHERE id = @id AND dismissed_at IS NULL AND checked_at < @run::timestamptz;

-- name: ClaimReconciliation :one
UPDATE reconciliation SET runner = @self::text
WHERE due_at <= @now::timestamptz AND runner = (
    -- A rival that claims first changes runner, so this update then matches nothing.
    SELECT last.runner FROM reconciliation last WHERE last.runner = @self::text OR last.runner NOT IN (
        SELECT processes.id FROM processes WHERE seen_at > now() - make_interval(secs => @silence_seconds::float8)))
RETURNING covered_until;

-- name: ReleaseReconciliation :exec
UPDATE reconciliation SET runner = '', covered_until = @covered_until, due_at = @due_at WHERE runner = @self::text;
