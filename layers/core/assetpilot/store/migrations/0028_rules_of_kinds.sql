-- These were policies. The write path now holds them, and can tell an action, which it refuses, from a source's report.
DROP FUNCTION refuse_retired_holder, refuse_retiring_holder, refuse_too_many_seats, refuse_taken_days,
    refuse_reserved_loans, day_of_change CASCADE;

-- The rule that made a change, if the writer did not make it themselves.
ALTER TABLE audit_log ADD rule text;
ALTER TABLE audit_log ALTER rule SET DEFAULT nullif(current_setting('assetpilot.rule', true), '');

-- An imported handout never lowered the stock, so removing it must not raise it. Noting that changes no record.
ALTER TABLE handouts ADD from_stock boolean NOT NULL DEFAULT true;
ALTER TABLE handouts DISABLE TRIGGER audit_update;
UPDATE handouts h SET from_stock = false WHERE 'import' = (
    SELECT operation FROM audit_trail
    WHERE (entity, entity_id) = ('handouts', h.id) AND before IS NULL AND operation <> 'undo' ORDER BY id DESC LIMIT 1);
ALTER TABLE handouts ENABLE TRIGGER audit_update;

-- The table's own check refuses a shortage too, but cannot say of what.
CREATE FUNCTION refuse_shortage() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE check_violation USING CONSTRAINT = 'enough_in_stock', MESSAGE = format(
        '%s has %s left, and that would take %s', NEW.name, to_char(OLD.quantity, 'FM9,999,999,990'),
        to_char(CAST(OLD.quantity AS bigint) - NEW.quantity, 'FM9,999,999,990'));
END $$;

CREATE TRIGGER shortage BEFORE UPDATE ON stock FOR EACH ROW WHEN (NEW.quantity < 0) EXECUTE FUNCTION refuse_shortage();
