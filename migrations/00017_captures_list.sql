-- +goose Up

-- No capture left its id at the provider before now, so its list can start where the charges' stands.
INSERT INTO recovery_lists (provider, connected_account, kind, stage, read_from, marked, awaited, refused_at, first_used_at)
SELECT provider, connected_account, 'capture', stage, read_from, marked, awaited, refused_at, first_used_at FROM recovery_lists WHERE kind = 'charge'
ON CONFLICT DO NOTHING;
