-- +goose Up

-- One of the operator's applications. Its random id seeds its payments' ids.
CREATE TABLE accounts (
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    name       text NOT NULL UNIQUE,
    scopes     text[] NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE api_keys (
    id         text PRIMARY KEY,
    account_id uuid NOT NULL REFERENCES accounts,
    hash       bytea NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);

-- The one row of facts about the whole deployment.
CREATE TABLE deployment (
    singleton        boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    -- Set by the first worker to reach the provider. No other account would
    -- know our idempotency keys.
    provider_account text NOT NULL DEFAULT '',
    provider_live    boolean NOT NULL DEFAULT false,
    paused           boolean NOT NULL DEFAULT false
);
INSERT INTO deployment DEFAULT VALUES;

-- A heartbeat for each running process. One that falls silent loses its
-- connections and its jobs.
CREATE TABLE processes (
    id                    text PRIMARY KEY,
    role                  text NOT NULL,
    host                  text NOT NULL,
    key_retention_seconds bigint NOT NULL,
    -- What a worker last saw of the provider; empty for an API process.
    provider_health       text NOT NULL,
    -- A worker's key window; 0 for an API process.
    key_window_ms         bigint NOT NULL DEFAULT 0,
    started_at            timestamptz NOT NULL DEFAULT now(),
    seen_at               timestamptz NOT NULL DEFAULT now()
);

-- Payments of every kind, kept for ever. The id is a hash of the account and
-- the idempotency key, so this primary key is what claims a key. The columns
-- are the fields of payment.Payment, which explains them.
CREATE TABLE payments (
    id                  uuid PRIMARY KEY,
    account_id          uuid NOT NULL,
    kind                text COLLATE "C" NOT NULL,
    idempotency_key     text NOT NULL,
    digest              bytea NOT NULL,
    intent              text NOT NULL,
    metadata            text NOT NULL,
    priority            text NOT NULL,
    send_within_seconds integer NOT NULL,
    unique_reference    boolean NOT NULL,
    reference           text COLLATE "C" NOT NULL,
    charge_id           uuid,
    trace_parent        text NOT NULL,
    created_at          timestamptz NOT NULL,

    amount              bigint NOT NULL,
    currency            text NOT NULL,
    status              text COLLATE "C" NOT NULL DEFAULT 'pending',
    failure_code        text NOT NULL DEFAULT '',
    failure_message     text NOT NULL DEFAULT '',
    decline_code        text NOT NULL DEFAULT '',
    provider_ref        text COLLATE "C" NOT NULL DEFAULT '',
    next_action_url     text NOT NULL DEFAULT '',
    updated_at          timestamptz NOT NULL,
    finished_at         timestamptz,
    holds_reference     boolean NOT NULL,

    funds_ref           text NOT NULL DEFAULT '',
    amount_captured     bigint NOT NULL DEFAULT 0,
    amount_refunded     bigint NOT NULL DEFAULT 0,
    amount_reserved     bigint NOT NULL DEFAULT 0,
    closer_id           uuid,

    sent_at             timestamptz,
    step                integer NOT NULL DEFAULT 0,
    verdict             text NOT NULL DEFAULT '',
    event_count         integer NOT NULL DEFAULT 0,

    due_at              timestamptz,
    queued              boolean NOT NULL DEFAULT true,
    queue               text NOT NULL,
    again               boolean NOT NULL DEFAULT false,
    attempts            integer NOT NULL DEFAULT 0,
    version             bigint NOT NULL,

    CONSTRAINT amount_positive CHECK (amount > 0),
    CONSTRAINT refunds_within_captured CHECK (0 <= amount_refunded AND amount_refunded <= amount_reserved AND amount_reserved <= amount_captured),
    CONSTRAINT open_payments_are_due CHECK (finished_at IS NOT NULL OR due_at IS NOT NULL)
) WITH (
    -- Dead rows follow traffic, not size, and slow the sweep while they last.
    autovacuum_vacuum_scale_factor = 0.02,
    -- Giving empty pages back would lock out every request for a moment.
    vacuum_truncate = false
);

-- Holds only unfinished work, so the sweep's cost does not grow with history.
CREATE INDEX payments_due ON payments (queued, due_at, id) WHERE due_at IS NOT NULL;
CREATE INDEX payments_listed ON payments (account_id, kind, status, created_at, id);
CREATE INDEX payments_by_reference ON payments (reference, account_id, kind, created_at, id) WHERE reference <> '';
CREATE INDEX payments_by_provider_ref ON payments (provider_ref) WHERE provider_ref <> '';
CREATE INDEX payments_by_charge ON payments (charge_id) WHERE charge_id IS NOT NULL;
CREATE UNIQUE INDEX payments_unique_reference ON payments (account_id, kind, reference) WHERE holds_reference;

-- Ids are random, so this key and the next begin with a time that the payment's
-- row holds. New entries then share a few pages, however large the index is.
CREATE TABLE payment_events (
    accepted_at timestamptz NOT NULL,
    payment_id  uuid NOT NULL,
    sequence    integer NOT NULL,
    type        text NOT NULL,
    status      text NOT NULL,
    detail      text NOT NULL,
    request_id  text NOT NULL,
    created_at  timestamptz NOT NULL,
    PRIMARY KEY (accepted_at, payment_id, sequence)
);

-- The response that a finished key replays, written once, in the partition of
-- the UTC day on which it finished. Expiry drops whole partitions. A
-- partitioned table cannot be unique on the key alone, which is why the claim
-- is the payment row. There is no default partition: it would rule out
-- DETACH CONCURRENTLY.
CREATE TABLE idempotency_keys (
    payment_id  uuid NOT NULL,
    finished_at timestamptz NOT NULL,
    status_code integer NOT NULL,
    body        bytea NOT NULL,
    PRIMARY KEY (finished_at, payment_id)
) PARTITION BY RANGE (finished_at);

-- The provider's webhook events, kept so that a repeat is known as one.
CREATE TABLE provider_notices (
    id          text PRIMARY KEY,
    type        text NOT NULL,
    object_ref  text NOT NULL,
    received_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX provider_notices_by_age ON provider_notices (received_at);

-- Where our books and the provider's disagree, for a person to look at.
CREATE TABLE findings (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    type         text NOT NULL,
    payment_id   uuid,
    provider_ref text NOT NULL,
    detail       text NOT NULL,
    found_at     timestamptz NOT NULL DEFAULT now(),
    dismissed_at timestamptz,
    -- The kind of payment under which reconciliation can read provider_ref
    -- again (empty if it cannot), and the start of the last run that saw this.
    object_kind  text NOT NULL DEFAULT '',
    checked_at   timestamptz,
    UNIQUE NULLS NOT DISTINCT (payment_id, provider_ref, type)
);
CREATE INDEX findings_open ON findings (id) WHERE dismissed_at IS NULL;

-- These indexes of River's serve searches that payonce never makes, and cost
-- more than the rest of a job's writes. The sweep needs only the new one.
DROP INDEX river_job_kind;
DROP INDEX river_job_args_index;
DROP INDEX river_job_metadata_index;
CREATE INDEX river_job_live_payment ON river_job (((args ->> 'id') COLLATE "C"))
    WHERE kind = 'payment' AND finalized_at IS NULL;
