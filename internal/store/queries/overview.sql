-- name: AddActivity :exec
INSERT INTO activity (minute, process_id, succeeded, failed, canceled, settle_times) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (minute, process_id) DO UPDATE SET
    succeeded = activity.succeeded + excluded.succeeded,
    failed = activity.failed + excluded.failed,
    canceled = activity.canceled + excluded.canceled,
    settle_times = ARRAY(SELECT unnest(activity.settle_times) + unnest(excluded.settle_times));

-- name: TakeActivity :many
DELETE FROM activity WHERE process_id = @process_id AND minute < @before::timestamptz
RETURNING minute, succeeded, failed, canceled, settle_times;

-- name: DeleteOldActivity :exec
DELETE FROM activity WHERE (minute, process_id) IN (
    SELECT old.minute, old.process_id FROM activity old WHERE old.minute < @before::timestamptz
    ORDER BY old.minute LIMIT 100 FOR UPDATE SKIP LOCKED
);

-- name: ListActivity :many
SELECT minute, succeeded, failed, canceled, settle_times FROM activity
WHERE minute >= @since::timestamptz AND minute < @until::timestamptz;

-- name: ListProcesses :many
SELECT id, role, host, provider_health,
    extract(epoch FROM now() - started_at)::float8 AS up_seconds,
    extract(epoch FROM now() - seen_at)::float8 AS silent_seconds
FROM processes WHERE seen_at > now() - interval '10 minutes'
ORDER BY role DESC, host, started_at;

-- name: ListOpenFindings :many
SELECT * FROM findings
WHERE dismissed_at IS NULL AND id < @before ORDER BY id DESC LIMIT @max_rows::integer;

-- name: ListPaymentFindings :many
SELECT * FROM findings
WHERE payment_id = @payment_id ORDER BY found_at DESC LIMIT @max_rows::integer;

-- name: CountOpenFindings :one
SELECT count(*) FROM (SELECT 1 FROM findings WHERE dismissed_at IS NULL ORDER BY id LIMIT @max_rows::integer) AS open;
