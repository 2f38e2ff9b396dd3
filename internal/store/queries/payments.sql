-- name: GetPayments :many
SELECT * FROM payments WHERE id = ANY(@ids::uuid[]);

-- name: GetStamps :many
SELECT id, status, greatest(updated_at, changed_at)::timestamptz AS updated_at FROM payments WHERE id = ANY(@ids::uuid[]);

-- Never waits, so a locked row cannot hold up its batch or cause a deadlock.
-- name: LockPayments :many
SELECT * FROM payments WHERE id = ANY(@ids::uuid[]) FOR UPDATE SKIP LOCKED;

-- Locks keys and references that have no row yet, and returns those it could not.
-- name: LockClaims :many
SELECT claim::bigint FROM unnest(@claims::bigint[]) AS claim WHERE NOT pg_try_advisory_xact_lock(claim);

-- Not a join, which on a young table is planned as a read of every reference.
-- It goes by status, since a payment that was reopened holds its reference again.
-- name: GetReferenceHolders :many
SELECT * FROM payments WHERE id = ANY(ARRAY(
    SELECT (
        SELECT p.id FROM payments p
        WHERE p.reference = wanted.reference AND p.reference <> '' AND p.account_id = wanted.account_id AND p.kind = wanted.kind
            AND p.unique_reference AND p.status NOT IN ('failed', 'canceled')
        ORDER BY p.created_at DESC, p.id DESC LIMIT 1
    )
    FROM (SELECT unnest(@account_ids::uuid[]) AS account_id, unnest(@kinds::text[]) AS kind, unnest(@refs::text[]) AS reference) AS wanted
));

-- name: InsertPayments :exec
INSERT INTO payments (
    id, account_id, kind, idempotency_key, digest, intent, metadata, priority, send_within_seconds, unique_reference,
    reference, charge_id, trace_parent, created_at, amount, currency, updated_at, holds_reference, due_at, queue, version,
    mandate_acceptance, labeled, run, cancellation_reason, provider, connected_account, funds_ref
) SELECT
    unnest(@id::uuid[]), unnest(@account_id::uuid[]), unnest(@kind::text[]),
    unnest(@idempotency_key::text[]), unnest(@digest::bytea[]), unnest(@intent::text[]),
    unnest(@metadata::text[]), unnest(@priority::text[]), unnest(@send_within_seconds::integer[]),
    unnest(@unique_reference::boolean[]), unnest(@reference::text[]), unnest(@charge_id::uuid[]),
    unnest(@trace_parent::text[]), unnest(@created_at::timestamptz[]), unnest(@amount::bigint[]),
    unnest(@currency::text[]), unnest(@updated_at::timestamptz[]), unnest(@holds_reference::boolean[]),
    unnest(@due_at::timestamptz[]), unnest(@queue::text[]), unnest(@version::bigint[]),
    unnest(@mandate_acceptance::text[]), unnest(@labeled::boolean[]), unnest(@run::text[]), unnest(@cancellation_reason::text[]),
    unnest(@provider::text[]), unnest(@connected_account::text[]), unnest(@funds_ref::text[]);

-- name: SumFundedTransfers :many
SELECT charge_id, currency, sum(amount)::bigint AS amount FROM payments
WHERE charge_id = ANY(@charge_ids::uuid[]) AND kind = 'transfer' AND status NOT IN ('failed', 'canceled')
GROUP BY charge_id, currency;

-- name: RecountReserved :exec
UPDATE payments target SET amount_reserved = greatest(target.amount_reserved, least(
    CASE target.kind WHEN 'transfer' THEN target.amount ELSE target.amount_captured END,
    (SELECT coalesce(sum(p.amount), 0) FROM payments p
        WHERE p.charge_id = target.id AND p.kind IN ('refund', 'reversal') AND p.status NOT IN ('failed', 'canceled'))))
WHERE target.id = ANY(@ids::uuid[]);

-- Each id appears once. Arrays of times carry Go's zero time for NULL.
-- name: UpdatePayments :exec
UPDATE payments SET
    amount = u.amount, currency = u.currency, status = u.status,
    failure_code = u.failure_code, failure_message = u.failure_message, decline_code = u.decline_code,
    provider_ref = u.provider_ref, updated_at = u.updated_at,
    next_action_type = u.next_action_type, next_action_url = u.next_action_url, client_secret = u.client_secret,
    next_action_expires_at = nullif(u.next_action_expires_at, '0001-01-01Z'),
    finished_at = nullif(u.finished_at, '0001-01-01Z'), holds_reference = u.holds_reference,
    funds_ref = u.funds_ref, amount_captured = u.amount_captured, amount_refunded = u.amount_refunded,
    amount_reserved = u.amount_reserved, outside = u.outside, closer_id = u.closer_id,
    sent_at = nullif(u.sent_at, '0001-01-01Z'), step = u.step, event_count = u.event_count,
    verdict = u.verdict, verdict_at = nullif(u.verdict_at, '0001-01-01Z'), offered_ref = u.offered_ref,
    due_at = nullif(u.due_at, '0001-01-01Z'), queued = u.queued, queue = u.queue, again = u.again,
    attempts = u.attempts, looks = u.looks, version = u.version,
    cancellation_reason = u.cancellation_reason, changed_at = nullif(u.changed_at, u.updated_at),
    paused_by = u.paused_by, send_taken_back = u.send_taken_back
FROM (SELECT
    unnest(@id::uuid[]) AS id,
    unnest(@amount::bigint[]) AS amount,
    unnest(@currency::text[]) AS currency,
    unnest(@status::text[]) AS status,
    unnest(@failure_code::text[]) AS failure_code,
    unnest(@failure_message::text[]) AS failure_message,
    unnest(@decline_code::text[]) AS decline_code,
    unnest(@provider_ref::text[]) AS provider_ref,
    unnest(@next_action_type::text[]) AS next_action_type,
    unnest(@next_action_url::text[]) AS next_action_url,
    unnest(@client_secret::text[]) AS client_secret,
    unnest(@next_action_expires_at::timestamptz[]) AS next_action_expires_at,
    unnest(@updated_at::timestamptz[]) AS updated_at,
    unnest(@finished_at::timestamptz[]) AS finished_at,
    unnest(@holds_reference::boolean[]) AS holds_reference,
    unnest(@funds_ref::text[]) AS funds_ref,
    unnest(@amount_captured::bigint[]) AS amount_captured,
    unnest(@amount_refunded::bigint[]) AS amount_refunded,
    unnest(@amount_reserved::bigint[]) AS amount_reserved,
    unnest(@outside::text[]) AS outside,
    unnest(@closer_id::uuid[]) AS closer_id,
    unnest(@sent_at::timestamptz[]) AS sent_at,
    unnest(@step::integer[]) AS step,
    unnest(@verdict::text[]) AS verdict,
    unnest(@verdict_at::timestamptz[]) AS verdict_at,
    unnest(@offered_ref::text[]) AS offered_ref,
    unnest(@event_count::integer[]) AS event_count,
    unnest(@due_at::timestamptz[]) AS due_at,
    unnest(@queued::boolean[]) AS queued,
    unnest(@queue::text[]) AS queue,
    unnest(@again::boolean[]) AS again,
    unnest(@attempts::integer[]) AS attempts,
    unnest(@looks::integer[]) AS looks,
    unnest(@version::bigint[]) AS version,
    unnest(@cancellation_reason::text[]) AS cancellation_reason,
    unnest(@changed_at::timestamptz[]) AS changed_at,
    unnest(@paused_by::uuid[]) AS paused_by,
    unnest(@send_taken_back::boolean[]) AS send_taken_back
) AS u
WHERE payments.id = u.id;

-- name: RetryFailedCalls :execrows
UPDATE payments SET due_at = @now::timestamptz
WHERE id = ANY(ARRAY(
    SELECT p.id FROM payments p
    WHERE p.queued = false AND p.due_at > @now::timestamptz AND p.attempts > @quick_retries::integer AND p.looks < @free_looks::integer
        AND p.provider = @provider::text
    LIMIT @max_rows::integer FOR UPDATE SKIP LOCKED
));

-- name: InsertEvents :exec
INSERT INTO payment_events (accepted_at, payment_id, sequence, type, status, detail, request_id, created_at)
SELECT unnest(@accepted_at::timestamptz[]), unnest(@payment_id::uuid[]), unnest(@sequence::integer[]), unnest(@type::text[]),
    unnest(@status::text[]), unnest(@detail::text[]), unnest(@request_id::text[]), unnest(@created_at::timestamptz[]);

-- name: ListEvents :many
SELECT * FROM payment_events WHERE accepted_at = $1 AND payment_id = $2 ORDER BY sequence;

-- name: InsertResponses :exec
INSERT INTO idempotency_keys (payment_id, finished_at, status_code, body)
SELECT unnest(@payment_id::uuid[]), unnest(@finished_at::timestamptz[]), unnest(@status_code::integer[]), unnest(@body::bytea[]);

-- The limit keeps the plan to one probe of one partition for each key.
-- name: GetResponses :many
SELECT stored.payment_id, stored.status_code, stored.body
FROM (SELECT unnest(@ids::uuid[]) AS id, unnest(@finished_at::timestamptz[]) AS finished_at) AS wanted
CROSS JOIN LATERAL (
    SELECT k.payment_id, k.status_code, k.body FROM idempotency_keys k
    WHERE k.finished_at = wanted.finished_at AND k.payment_id = wanted.id LIMIT 1
) AS stored;

-- name: NotifyStatus :exec
SELECT pg_notify('payonce_status', payload) FROM unnest(@payloads::text[]) AS payload;

-- name: RaiseFinding :exec
INSERT INTO findings (type, payment_id, provider_ref, detail) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING;

-- Payments with work left that the provider is not known to have taken. Taking
-- them first keeps the plan on the index that does not grow with history.
-- name: ListNotKnownAtProvider :many
WITH unfinished AS MATERIALIZED (SELECT id, kind, created_at FROM payments WHERE due_at IS NOT NULL AND (provider_ref = '' OR status IN ('pending', 'unknown')))
SELECT id, created_at FROM unfinished WHERE kind = @kind::text AND created_at >= @since::timestamptz
LIMIT @max_rows::integer;

-- name: GetPaymentIDByProviderRef :one
SELECT id FROM payments WHERE provider_ref = $1 AND provider_ref <> '' ORDER BY created_at LIMIT 1;

-- name: GetPaymentsByProviderRefs :many
SELECT * FROM payments WHERE provider_ref = ANY(@refs::text[]) AND provider_ref <> '';

-- name: LongestKeyRetention :one
SELECT coalesce(max(key_retention_seconds), 0)::bigint FROM processes
WHERE seen_at > now() - interval '1 hour';

-- A payment that a restore erased still has its record.
-- name: GetRefUse :one
SELECT (EXISTS (SELECT FROM payments p WHERE p.provider_ref = @ref::text AND p.provider_ref <> '' AND p.id <> @except_id::uuid)
        OR EXISTS (SELECT FROM recovered_records r WHERE r.ref = @ref::text AND r.payment_id <> @except_id::uuid))::boolean AS owned,
    EXISTS (SELECT FROM payments p WHERE p.due_at IS NOT NULL AND p.offered_ref = @ref::text AND p.id <> @except_id::uuid) AS offered;

-- name: GetAccountName :one
SELECT name FROM accounts WHERE id = $1;
