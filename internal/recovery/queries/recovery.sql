-- A gap by the provider's clock is a break too, since the database's clock stands
-- still in a snapshot of memory. provider_now is Go's zero time if it is not known.
-- name: ConfirmUnbroken :execrows
UPDATE recovery SET checked_at = now(), seen_until = greatest(seen_until, sqlc.arg(provider_now)::timestamptz)
WHERE epoch = payonce_epoch() AND checked_at > now() - make_interval(secs => sqlc.arg(max_gap_seconds)::float8)
    AND seen_until > sqlc.arg(provider_now)::timestamptz - make_interval(secs => sqlc.arg(max_gap_seconds)::float8);

-- A list that had not been read to the end keeps its starting point and its pass,
-- but that pass no longer settles it. Nothing begins while pg_restore is still
-- loading tables, which it does before it adds their keys. An erased key may return for another
-- kind or account, so everything waits for the provider's own lists and for a few connected
-- accounts'. Many would hold up checkouts for too long. If a connected account's mark
-- may have been on its way, the provider's charges are read from before that call began.
-- name: BeginRound :exec
WITH broken AS (
    SELECT r.seen_until, r.watch_until, r.epoch <> payonce_epoch() AS new_epoch FROM recovery r
    WHERE (r.epoch <> payonce_epoch() OR r.checked_at <= now() - make_interval(secs => sqlc.arg(max_gap_seconds)::float8)
            OR r.seen_until <= sqlc.arg(provider_now)::timestamptz - make_interval(secs => sqlc.arg(max_gap_seconds)::float8))
        AND EXISTS (SELECT FROM recovery_lists) AND to_regclass('recovered_records_pkey') IS NOT NULL
    FOR UPDATE OF r
), begun AS (
    UPDATE recovery SET round = gen_random_uuid(), noticed_at = sqlc.arg(now)::timestamptz, epoch = payonce_epoch(), checked_at = now(),
        seen_until = greatest(recovery.seen_until, sqlc.arg(provider_now)::timestamptz),
        settles_at = greatest(settles_at, now() + make_interval(secs => CASE WHEN broken.new_epoch THEN sqlc.arg(longest_call_seconds)::float8 ELSE 0 END)),
        watch_until = CASE WHEN broken.new_epoch THEN now() + interval '1 day' ELSE recovery.watch_until END
    FROM broken
)
UPDATE recovery_lists SET stage = 'behind', next_stage = 'behind', failed_at = NULL,
    read_from = CASE WHEN stage <> 'complete' THEN read_from
        WHEN connected_account = '' AND kind = 'charge' AND EXISTS (SELECT FROM recovery_lists WHERE stage <> 'complete' AND NOT marked)
            THEN broken.seen_until - make_interval(secs => sqlc.arg(longest_call_seconds)::float8)
        ELSE broken.seen_until END,
    watched_to = CASE WHEN stage = 'complete' AND read_from < broken.watch_until THEN read_from ELSE watched_to END,
    cursor = CASE WHEN stage = 'complete' THEN '' ELSE cursor END,
    awaited = connected_account = '' OR marked AND refused_at IS NULL AND (
        awaited OR provider NOT IN (
            SELECT l.provider FROM recovery_lists l WHERE l.connected_account <> '' AND l.kind = 'charge'
            GROUP BY l.provider HAVING count(*) > sqlc.arg(max_awaited)::integer))
FROM broken;

-- A complete list is read on for a day after a new epoch. The provider may finish
-- an erased call late, and workers may still be paying from the database as it was.
-- name: ListUnfinished :many
SELECT sqlc.embed(l), r.round, coalesce(r.settles_at <= now(), true)::boolean AS settled, d.id AS deployment_id
FROM recovery_lists l, recovery r, deployment d
WHERE l.provider = @provider::text AND (
    l.connected_account = @connected_account::text AND (l.stage <> 'complete' OR l.read_from < least(coalesce(r.watch_until, '-infinity'), sqlc.arg(watch_before)::timestamptz))
    OR @connected_account::text = '' AND l.stage = 'behind' AND l.awaited);

-- Those that are furthest behind come first.
-- name: ListDueConnectedAccounts :many
SELECT l.connected_account, bool_or(l.stage <> 'complete')::boolean AS unfinished FROM recovery_lists l, recovery r
WHERE l.provider = @provider::text AND l.connected_account <> '' AND l.marked AND coalesce(l.retry_at <= now(), true)
    AND (l.stage = 'behind' OR l.stage = 'caught_up' AND coalesce(r.settles_at <= now(), true)
        OR l.stage = 'complete' AND l.read_from < least(coalesce(r.watch_until, '-infinity'), sqlc.arg(watch_before)::timestamptz))
GROUP BY l.connected_account ORDER BY min(l.stage), min(l.read_from) LIMIT @max_rows::integer;

-- Naming the key makes this fail while pg_restore is still loading tables.
-- name: AddProviderLists :exec
INSERT INTO recovery_lists (provider, kind, stage, read_from, awaited)
SELECT @provider::text, l.kind, 'behind', r.providers_since, true FROM recovery_lists l, recovery r WHERE l.provider = '' AND l.connected_account = ''
ON CONFLICT (provider, connected_account, kind) DO NOTHING;

-- Lists that a backup has as unmarked may have been used since, so finding their mark makes them awaited too.
-- name: AddConnectedLists :exec
INSERT INTO recovery_lists (provider, connected_account, kind, stage, read_from, marked, awaited, first_used_at)
SELECT @provider::text, @connected_account::text, unnest(@kinds::text[]), 'behind', @read_from::timestamptz, @marked::boolean, @marked::boolean,
    @read_from::timestamptz
ON CONFLICT (provider, connected_account, kind) DO UPDATE SET marked = true, awaited = true WHERE excluded.marked AND NOT recovery_lists.marked;

-- name: SetConnectedMarked :exec
UPDATE recovery_lists SET marked = true WHERE provider = $1 AND connected_account = $2 AND NOT marked;

-- An account that refuses us is tried less and less often, down to once a day. Nobody else waits
-- for it, nor for a list that has failed for five seconds since the provider's own charges were read.
-- name: PutOffList :exec
UPDATE recovery_lists SET awaited = awaited AND NOT @refused::boolean AND coalesce(failed_at > now() - interval '5 seconds', true),
    failed_at = (SELECT coalesce(recovery_lists.failed_at, now()) FROM recovery_lists own
        WHERE own.provider = @provider::text AND own.connected_account = '' AND own.kind = 'charge' AND own.stage <> 'behind'),
    refused_at = CASE WHEN @refused::boolean THEN coalesce(refused_at, now()) ELSE refused_at END,
    retry_at = now() + least(interval '5 seconds' + coalesce(now() - refused_at, '0') / 2, interval '1 day')
WHERE recovery_lists.provider = @provider::text AND recovery_lists.connected_account = @connected_account::text AND recovery_lists.kind = @kind::text;

-- The lock keeps a new round from beginning between the check and the write.
-- name: SavePage :execrows
UPDATE recovery_lists SET cursor = sqlc.arg(next_cursor)::text, next_stage = sqlc.arg(next_stage)::text, next_read_from = sqlc.arg(next_read_from)::timestamptz,
    stage = CASE WHEN sqlc.arg(next_cursor)::text = '' THEN sqlc.arg(next_stage)::text ELSE stage END,
    read_from = CASE WHEN sqlc.arg(next_cursor)::text <> '' THEN read_from
        ELSE least(greatest(read_from, sqlc.arg(next_read_from)::timestamptz), CASE WHEN sqlc.arg(next_stage)::text = 'complete' THEN watched_to END) END,
    watched_to = CASE WHEN sqlc.arg(next_cursor)::text <> '' OR sqlc.arg(next_stage)::text <> 'complete' THEN watched_to END,
    awaited = awaited AND (sqlc.arg(next_cursor)::text <> '' OR sqlc.arg(next_stage)::text = 'behind'), refused_at = NULL, failed_at = NULL, retry_at = NULL
WHERE provider = @provider AND connected_account = @connected_account AND kind = @kind AND stage = @stage AND cursor = @cursor
    AND EXISTS (SELECT FROM recovery WHERE round = @round AND epoch = payonce_epoch() FOR SHARE);

-- name: GetStages :many
SELECT l.provider, l.connected_account, l.kind, (l.refused_at IS NOT NULL)::boolean AS refused, d.id AS deployment_id, r.noticed_at,
    (CASE WHEN r.epoch = payonce_epoch() AND r.checked_at > now() - make_interval(secs => sqlc.arg(max_gap_seconds)::float8)
            AND NOT EXISTS (SELECT FROM recovery_lists a WHERE a.provider = l.provider AND a.stage = 'behind' AND a.awaited)
        THEN l.stage ELSE 'behind' END)::text AS stage,
    (EXISTS (SELECT FROM recovered_records WHERE payment_id = ANY(sqlc.arg(payment_ids)::uuid[]))
        OR EXISTS (SELECT FROM recovered_records WHERE reference_id = ANY(@reference_ids::uuid[])))::boolean AS has_records
FROM recovery_lists l, recovery r, deployment d
WHERE l.provider = ANY(@providers::text[]) AND l.connected_account = ANY(@connected_accounts::text[]);

-- name: GetRecords :many
SELECT * FROM recovered_records WHERE payment_id = ANY(@payment_ids::uuid[]) OR reference_id = ANY(@reference_ids::uuid[]);

-- name: GetErasedRefunds :many
SELECT c.id AS charge_id, c.amount_refunded, r.ref,
    EXISTS (SELECT FROM payments p WHERE p.id = r.payment_id AND p.status = 'succeeded') AS counted
FROM payments c JOIN recovered_records r ON r.charge_ref = c.provider_ref AND r.charge_ref <> ''
WHERE c.id = ANY(@charge_ids::uuid[]);

-- name: InsertRecords :many
INSERT INTO recovered_records (payment_id, ref, kind, deployment_id, digest, reference_id, state, charge_ref, failure_code, failure_message, decline_code, connected_account)
SELECT unnest(@payment_id::uuid[]), unnest(@ref::text[]), unnest(@kind::text[]), unnest(@deployment_id::uuid[]), unnest(@digest::bytea[]),
    unnest(@reference_id::uuid[]), unnest(@state::text[]), unnest(@charge_ref::text[]),
    unnest(@failure_code::text[]), unnest(@failure_message::text[]), unnest(@decline_code::text[]), unnest(@connected_account::text[])
ON CONFLICT DO NOTHING RETURNING ref;

-- A finding that is still open keeps its text, which names the earlier time.
-- name: RaiseLoss :exec
INSERT INTO findings (type, provider_ref, detail)
SELECT @type::text, '', @detail::text ON CONFLICT (payment_id, provider_ref, type)
DO UPDATE SET detail = excluded.detail, found_at = now(), dismissed_at = NULL WHERE findings.dismissed_at IS NOT NULL;

-- name: GetCanceledRuns :many
SELECT id, marked FROM canceled_runs WHERE id = ANY(@ids::uuid[]);

-- name: CancelRun :exec
INSERT INTO canceled_runs (id, provider, marked) VALUES ($1, $2, false) ON CONFLICT DO NOTHING;

-- A pause under a new id stands as before, but its payments are woken to look again.
-- name: RenewPauses :exec
UPDATE pauses SET id = gen_random_uuid();

-- name: KeepRunMark :exec
WITH woken AS (UPDATE pauses SET id = gen_random_uuid() WHERE NOT EXISTS (SELECT FROM canceled_runs known WHERE known.id = $1))
INSERT INTO canceled_runs (id, marked) VALUES ($1, true) ON CONFLICT (id) DO UPDATE SET marked = true;

-- name: ListUnmarkedRuns :many
SELECT id FROM canceled_runs WHERE NOT marked AND provider = $1 ORDER BY canceled_at LIMIT 100;

-- name: IsComplete :one
SELECT (epoch = payonce_epoch() AND NOT EXISTS (SELECT FROM recovery_lists WHERE provider = $1 AND stage <> 'complete' AND refused_at IS NULL))::boolean FROM recovery;
