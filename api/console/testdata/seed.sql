-- A psql script that fills a migrated, empty database for timing the console.
-- Payment n has the id md5(n), the reference order-n and the provider
-- reference pi_md5(n).
--
-- 2,000,000 payments in 5 accounts, the newest 20,000 pending and 500 unknown;
-- 10,000 that share the reference "bulk"; 2,000 findings; 5,000 actions; and a
-- day of activity from 8 workers.
BEGIN;
SET LOCAL maintenance_work_mem = '512MB';

INSERT INTO accounts (id, name, scopes) SELECT md5('account' || n)::uuid, 'app-' || n, '{charges}' FROM generate_series(0, 4) n;

-- Building the indexes afterwards is several times faster.
CREATE TEMP TABLE saved AS SELECT indexname, indexdef FROM pg_indexes WHERE tablename = 'payments' AND indexname <> 'payments_pkey';
SELECT 'DROP INDEX ' || indexname FROM saved \gexec
ALTER TABLE payments DROP CONSTRAINT payments_pkey;

INSERT INTO payments (
    id, account_id, kind, idempotency_key, digest, intent, metadata, priority, send_within_seconds, unique_reference,
    reference, charge_id, trace_parent, created_at, amount, currency, status, provider_ref, updated_at, finished_at,
    holds_reference, amount_captured, due_at, queued, queue, version)
SELECT hash::uuid, accounts[n % 5 + 1], kind, 'key-' || n, sha256('x'),
    '{"endpoint":"' || kind || '","amount":4200,"currency":"usd","reference":"' || reference || '"}', '', 'normal', 0, false,
    reference, CASE WHEN kind = 'refund' THEN md5((n - 5)::text)::uuid END, '', at, 4200, 'usd', status,
    CASE WHEN NOT open THEN 'pi_' || hash ELSE '' END, at, CASE WHEN NOT open THEN at END,
    false, 4200, CASE WHEN open THEN at END, status = 'pending', 'send', 1
FROM (SELECT array_agg(id) AS accounts FROM accounts) a, (
    SELECT n, md5(n::text) AS hash, now() - (2000000 - n) * interval '1 second' AS at,
        CASE WHEN n % 23 = 0 THEN 'refund' WHEN n % 101 = 0 THEN 'payout' ELSE 'charge' END AS kind,
        CASE WHEN n % 200 = 1 THEN 'bulk' ELSE 'order-' || n END AS reference,
        CASE WHEN n > 1980000 THEN 'pending' WHEN n % 3960 = 0 THEN 'unknown' WHEN n % 19 = 0 THEN 'failed' ELSE 'succeeded' END AS status,
        n > 1980000 OR n % 3960 = 0 AS open
    FROM generate_series(1, 2000000) n OFFSET 0
) p;

ALTER TABLE payments ADD PRIMARY KEY (id);
SELECT indexdef FROM saved \gexec

-- Payment 3960 has the longest history that is kept.
INSERT INTO payment_events SELECT created_at, id, n, 'provider_call_failed', 'unknown', 'HTTP 50' || n % 3, 'req_' || n, now()
FROM payments, generate_series(1, 1000) n WHERE id = md5('3960')::uuid;
INSERT INTO findings (type, payment_id, provider_ref, detail) SELECT 'dispute', md5(n::text)::uuid, 'dp_' || n, 'Disputed.' FROM generate_series(1, 2000) n;
INSERT INTO operator_actions (control, payment_id, subject, operator, via, reason, created_at)
SELECT 'recheck', md5(n::text)::uuid, '', 'oncall', 'console', 'A reason.', now() FROM generate_series(1, 5000) n;
INSERT INTO activity SELECT date_trunc('minute', now()) - m * interval '1 minute', 'worker' || w, 460, 20, 0, array_fill(10::bigint, '{48}')
FROM generate_series(0, 1439) m, generate_series(1, 8) w WHERE m <= 61 OR m % 6 = 0;
COMMIT;
ANALYZE;
