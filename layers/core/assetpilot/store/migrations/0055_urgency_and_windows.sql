ALTER TABLE checks ADD urgency text NOT NULL DEFAULT 'soon' CHECK (urgency IN ('now', 'soon', 'later'));

-- The shipped checks get theirs as they got everything else, outside the audit trail.
ALTER TABLE checks DISABLE TRIGGER audit_update;
UPDATE checks SET urgency = CASE
        WHEN title IN ('Open incidents', 'Requests that wait for IT', 'Overdue loans', 'Overdue maintenance',
                       'Devices to collect from leavers', 'Disputed holdings', 'Leavers who are not offboarded',
                       'Plans that cannot be carried out') THEN 'now'
        WHEN title IN ('Maintenance in the next 7 days', 'Warranties that end within 90 days',
                       'Licences expired or ending within 60 days', 'Over-allocated licences', 'Stock that is low',
                       'Discrepancies with sources', 'Requests that a manager has not answered') THEN 'soon'
        ELSE 'later' END
FROM shipped_checks WHERE check_id = checks.id;
ALTER TABLE checks ENABLE TRIGGER audit_update;

-- An asset may have several windows on one day. Only the same work at the same times is a repeat.
DROP INDEX one_open_task;
CREATE UNIQUE INDEX one_open_task ON maintenance_tasks (asset_id, kind, due_on, starts_at, ends_at) NULLS NOT DISTINCT
    WHERE status IN ('scheduled', 'in_progress');
