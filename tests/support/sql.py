"""One-line looks at the database."""


def rows(db, sql, **params):
    with db.snapshot() as tx:
        return tx.rows(sql, **params)


def value(db, sql, **params):
    with db.snapshot() as tx:
        return tx.value(sql, **params)


def execute(db, sql, **params):
    with db.transaction() as tx:
        return tx.execute(sql, **params)
