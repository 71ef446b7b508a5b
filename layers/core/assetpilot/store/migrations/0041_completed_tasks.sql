ALTER TABLE maintenance_tasks
    ADD completed_on date,
    ADD CONSTRAINT only_done_is_completed CHECK (completed_on IS NULL OR status = 'done');

-- Undoing a finish from before this column restores the status alone, and the day has to go with it.
CREATE FUNCTION forget_completion() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.completed_on := NULL;
    RETURN NEW;
END $$;
CREATE TRIGGER reopened BEFORE UPDATE ON maintenance_tasks FOR EACH ROW
    WHEN (OLD.status = 'done' AND NEW.status <> 'done') EXECUTE FUNCTION forget_completion();

-- The trail has the time at which somebody finished a task. A task that was loaded as done was done on some earlier
-- day, which stays blank. The database does not know the inventory's time zone, so these days are UTC's.
-- This only copies what the trail says. As a change of its own, it would leave the day blank in every view of the past.
ALTER TABLE maintenance_tasks DISABLE TRIGGER audit_update;
UPDATE maintenance_tasks task SET completed_on = CAST(finished.at AT TIME ZONE 'UTC' AS date)
FROM (
    SELECT DISTINCT ON (entity_id) entity_id, s.at, s.operation, before
    FROM audit_log l JOIN change_sets s ON s.id = l.change_set_id
    WHERE entity = 'maintenance_tasks' AND after ->> 'status' = 'done' AND before ->> 'status' IS DISTINCT FROM 'done'
        AND s.operation <> 'undo' AND NOT EXISTS (SELECT FROM undone WHERE change_set_id = s.id)
    ORDER BY entity_id, l.id DESC) finished
WHERE task.id = entity_id AND task.status = 'done' AND before IS NOT NULL AND operation <> 'import';
ALTER TABLE maintenance_tasks ENABLE TRIGGER audit_update;
