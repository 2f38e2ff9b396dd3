-- +goose Up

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

-- What reconciliation needs to check a finding again: the kind of payment under
-- which provider_ref can be read (empty if it cannot), and the start of the
-- last run that saw the mismatch.
ALTER TABLE findings
    ADD COLUMN object_kind text NOT NULL DEFAULT '',
    ADD COLUMN checked_at timestamptz;
