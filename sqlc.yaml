version: "2"
sql:
  - engine: postgresql
    schema:
      - internal/store/river.sql
      - migrations
    queries: internal/store/queries
    gen:
      go:
        package: db
        out: internal/store/db
        sql_package: pgx/v5
        query_parameter_limit: 3
        omit_unused_structs: true
        # NULL and the zero value are the same thing, in both directions.
        overrides:
          - db_type: uuid
            go_type: &uuid
              import: github.com/jackc/pgx/v5/pgtype/zeronull
              type: UUID
          - db_type: uuid
            nullable: true
            go_type: *uuid
          - db_type: timestamptz
            go_type: time.Time
          - db_type: pg_catalog.timestamptz
            go_type: time.Time
          - db_type: timestamptz
            nullable: true
            go_type: &time
              import: github.com/jackc/pgx/v5/pgtype/zeronull
              type: Timestamptz
          - db_type: pg_catalog.timestamptz
            nullable: true
            go_type: *time
