-- +goose Up

-- A URL that receives one account's events. A removed one keeps its row, so
-- that removal never has to touch a backlog.
CREATE TABLE webhook_endpoints (
    id         text COLLATE "C" PRIMARY KEY,
    account_id uuid NOT NULL REFERENCES accounts,
    url        text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    removed_at timestamptz
);
CREATE UNIQUE INDEX webhook_endpoints_live ON webhook_endpoints (account_id, url) WHERE removed_at IS NULL;

-- Every secret that has not expired signs. Only the newest has no expiry.
CREATE TABLE webhook_secrets (
    endpoint_id text COLLATE "C" NOT NULL REFERENCES webhook_endpoints,
    secret      text NOT NULL,
    expires_at  timestamptz,
    PRIMARY KEY (endpoint_id, secret)
);

-- A change of status, as the bytes that are sent. Written only for an account
-- that has an endpoint.
CREATE TABLE webhook_events (
    id         text COLLATE "C" PRIMARY KEY,
    account_id uuid NOT NULL,
    payment_id uuid NOT NULL,
    sequence   integer NOT NULL,
    type       text NOT NULL,
    body       bytea NOT NULL,
    created_at timestamptz NOT NULL
);
CREATE INDEX webhook_events_by_payment ON webhook_events (payment_id);
-- The condition always holds. It keeps a plan made while the table was empty
-- from reading this whole index to find one id.
CREATE INDEX webhook_events_by_age ON webhook_events (created_at, id) WHERE created_at IS NOT NULL;

-- One event's way to one endpoint. These rows are the queue. They have no
-- foreign keys, whose locks would let an operator's command hold up payments.
CREATE TABLE webhook_deliveries (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    event_id     text COLLATE "C" NOT NULL,
    endpoint_id  text COLLATE "C" NOT NULL,
    state        text NOT NULL DEFAULT 'pending',
    -- The next attempt or, while one runs, the end of its lease.
    due_at       timestamptz,
    -- Retries count from here: the event, or its latest resend.
    queued_at    timestamptz NOT NULL,
    attempts     integer NOT NULL DEFAULT 0,
    attempted_at timestamptz,
    last_result  text NOT NULL DEFAULT '',

    UNIQUE (event_id, endpoint_id),
    CONSTRAINT pending_deliveries_are_due CHECK ((state = 'pending') = (due_at IS NOT NULL))
) WITH (autovacuum_vacuum_scale_factor = 0.02);

-- A queue for each endpoint, so that nobody reads past another's backlog.
CREATE INDEX webhook_deliveries_due ON webhook_deliveries (endpoint_id, due_at) WHERE due_at IS NOT NULL;

-- A person's key to the console. A name is free again once its key is revoked.
CREATE TABLE operators (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name       text NOT NULL,
    hash       bytea NOT NULL UNIQUE,
    read_only  boolean NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);
CREATE UNIQUE INDEX operators_by_name ON operators (name) WHERE revoked_at IS NULL;

CREATE TABLE operator_sessions (
    hash        bytea PRIMARY KEY,
    operator_id bigint NOT NULL REFERENCES operators,
    expires_at  timestamptz NOT NULL
);
CREATE INDEX operator_sessions_by_expiry ON operator_sessions (expires_at);

-- Each use of a control, written in the transaction that has its effect.
CREATE TABLE operator_actions (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    control    text NOT NULL,
    payment_id uuid,
    subject    text NOT NULL,
    operator   text NOT NULL,
    via        text NOT NULL,
    reason     text NOT NULL,
    created_at timestamptz NOT NULL
);
CREATE INDEX operator_actions_by_payment ON operator_actions (payment_id, id) WHERE payment_id IS NOT NULL;
CREATE INDEX operator_actions_pauses ON operator_actions (id) WHERE control IN ('pause', 'resume');

-- The last day's finished payments, for the charts. Each process has rows of
-- its own, so that workers never wait on each other.
CREATE TABLE activity (
    minute       timestamptz NOT NULL,
    process_id   text NOT NULL,
    succeeded    bigint NOT NULL,
    failed       bigint NOT NULL,
    canceled     bigint NOT NULL,
    -- A histogram of the time from acceptance to the final response.
    settle_times bigint[] NOT NULL,
    PRIMARY KEY (minute, process_id)
) WITH (fillfactor = 50);

-- The one row that schedules the daily reconciliation.
CREATE TABLE reconciliation (
    singleton     boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    -- Where the range of the last complete run ended.
    covered_until timestamptz NOT NULL DEFAULT now(),
    due_at        timestamptz NOT NULL DEFAULT now() + interval '24 hours',
    -- The process that is running it. The claim ends with its heartbeat.
    runner        text NOT NULL DEFAULT ''
);
INSERT INTO reconciliation DEFAULT VALUES;
