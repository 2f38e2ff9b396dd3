-- +goose Up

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
CREATE INDEX operator_actions_pauses ON operator_actions (id) WHERE control = 'pause';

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

CREATE INDEX findings_open ON findings (id) WHERE dismissed_at IS NULL;
