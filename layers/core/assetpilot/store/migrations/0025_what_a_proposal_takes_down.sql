-- Worked out when the proposal is made, since the role that announces it cannot read the inventory.
ALTER TABLE proposals ADD COLUMN impact json;

-- Without this, an older proposal that may retire or remove something would seem to take nothing down.
UPDATE proposals SET impact = json_build_object('services', NULL, 'assets', NULL, 'effects', json_build_array(),
    'unknown', json_build_array('This was proposed before an upgrade, so what it takes down is not known.'))
WHERE CAST(calls AS text) ~ '"action": "delete"|"status": "(retired|lost|maintenance)"';
