-- The schema as the migrations leave it. It is for reading: a database is made by the migrations.
-- Change it with a new file in migrations/, and then run `make generated`.

-- alerts
CREATE TABLE alerts (
    id bigint NOT NULL,
    fingerprint text NOT NULL,
    incident_id integer NOT NULL,
    node integer,
    node_name text,
    summary text NOT NULL,
    labels json NOT NULL,
    note text,
    starts_at timestamp with time zone NOT NULL,
    ends_at timestamp with time zone,
    times integer DEFAULT 1 NOT NULL,
    received_at timestamp with time zone NOT NULL,
    stored_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    severity text,
    likeness text,
    joined_by text,
    joined_because text,
    flaps integer DEFAULT 0 NOT NULL,
    cleared_at timestamp with time zone,
    news text,
    news_at timestamp with time zone,
    told_at timestamp with time zone,
    merged_from integer,
    passed_over text,
    passed_over_at timestamp with time zone,
    first_node integer,
    CONSTRAINT alerts_news_check CHECK ((news = ANY (ARRAY['node'::text, 'severity'::text, 'merge'::text]))),
    CONSTRAINT alerts_severity_check CHECK ((severity = ANY (ARRAY['info'::text, 'warning'::text, 'error'::text, 'critical'::text])))
);
ALTER TABLE alerts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE alerts ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);
CREATE INDEX alerts_alike ON alerts (fingerprint, id);
CREATE INDEX alerts_by_arrival ON alerts (received_at, id);
CREATE INDEX alerts_by_severity ON alerts (incident_id, severity);
CREATE INDEX alerts_firing ON alerts (incident_id) WHERE (ends_at IS NULL);
CREATE INDEX alerts_of_incident ON alerts (incident_id);
CREATE INDEX alerts_of_node ON alerts (node, id);
CREATE TRIGGER note_move AFTER UPDATE OF incident_id ON alerts FOR EACH ROW WHEN ((new.incident_id <> old.incident_id)) EXECUTE FUNCTION note_move();

-- aliases
CREATE TABLE aliases (
    entity text NOT NULL,
    first_record integer NOT NULL,
    record_id integer NOT NULL,
    field text NOT NULL,
    value text NOT NULL,
    change_set_id uuid NOT NULL
);
ALTER TABLE ONLY aliases ALTER COLUMN value SET STATISTICS 0;
CREATE INDEX aliases_record ON aliases (entity, record_id);
CREATE INDEX aliases_value ON aliases (entity, lower(value));
ALTER INDEX aliases_value ALTER COLUMN 2 SET STATISTICS 0;
CREATE INDEX aliases_words ON aliases USING gin (folded(value) gin_trgm_ops) WITH (fastupdate=off);
ALTER INDEX aliases_words ALTER COLUMN 1 SET STATISTICS 0;

-- announced_matches
CREATE TABLE announced_matches (
    channel_id integer NOT NULL,
    check_id integer NOT NULL,
    of_kind text NOT NULL,
    record_ids bigint[] NOT NULL,
    is_broken boolean NOT NULL
);
ALTER TABLE announced_matches ADD CONSTRAINT announced_matches_pkey PRIMARY KEY (channel_id, check_id);
ALTER TABLE announced_matches ADD CONSTRAINT announced_matches_channel_id_fkey FOREIGN KEY (channel_id) REFERENCES channels(id) ON DELETE CASCADE;

-- assetpilot_migrations
CREATE TABLE assetpilot_migrations (
    version integer NOT NULL,
    name text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE assetpilot_migrations ADD CONSTRAINT assetpilot_migrations_pkey PRIMARY KEY (version);

-- assets
CREATE TABLE assets (
    id integer NOT NULL,
    tag label NOT NULL,
    name label NOT NULL,
    category label,
    status text DEFAULT 'available'::text NOT NULL,
    serial label,
    manufacturer label,
    model label,
    location_id integer,
    custodian_id integer,
    purchased_on date,
    purchase_cost numeric(14,2),
    warranty_until date,
    notes text,
    extra jsonb DEFAULT '{}'::jsonb NOT NULL,
    parent_id integer,
    supplier label,
    order_number label,
    depreciation_months integer,
    os label,
    os_version label,
    encrypted boolean,
    currency text,
    disposed_on date,
    sale_price numeric(14,2),
    CONSTRAINT assets_currency_check CHECK ((currency ~ '^[A-Z]{3}$'::text)),
    CONSTRAINT assets_depreciation_months_check CHECK (((depreciation_months >= 0) AND (depreciation_months <= 600))),
    CONSTRAINT assets_extra_check CHECK ((jsonb_typeof(extra) = 'object'::text)),
    CONSTRAINT assets_id_check CHECK ((id > 0)),
    CONSTRAINT assets_notes_check CHECK ((length(notes) <= 10000)),
    CONSTRAINT assets_purchase_cost_check CHECK (((purchase_cost >= (0)::numeric) AND (purchase_cost <> 'NaN'::numeric))),
    CONSTRAINT assets_sale_price_check CHECK (((sale_price >= (0)::numeric) AND (sale_price <> 'NaN'::numeric))),
    CONSTRAINT assets_status_check CHECK ((status = ANY (ARRAY['available'::text, 'checked_out'::text, 'in_use'::text, 'maintenance'::text, 'retired'::text, 'lost'::text]))),
    CONSTRAINT available_has_no_custodian CHECK (((status <> 'available'::text) OR (custodian_id IS NULL))),
    CONSTRAINT disposal_follows_purchase CHECK ((disposed_on >= purchased_on)),
    CONSTRAINT disposed_asset_is_gone CHECK (((disposed_on IS NULL) OR (status = ANY (ARRAY['retired'::text, 'lost'::text]))))
);
ALTER TABLE ONLY assets ALTER COLUMN currency SET (n_distinct=3);
ALTER TABLE assets ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE assets ADD CONSTRAINT assets_pkey PRIMARY KEY (id);
ALTER TABLE assets ADD CONSTRAINT assets_tag_key UNIQUE (tag);
CREATE INDEX assets_category ON assets (category);
CREATE INDEX assets_custodian ON assets (custodian_id) WHERE (custodian_id IS NOT NULL);
CREATE INDEX assets_disposed ON assets (disposed_on) WHERE (disposed_on IS NOT NULL);
CREATE INDEX assets_location ON assets (location_id);
CREATE INDEX assets_name ON assets (lower((name)::text));
CREATE INDEX assets_out_of_service ON assets (id) INCLUDE (status) WHERE (status = ANY (ARRAY['maintenance'::text, 'retired'::text, 'lost'::text]));
CREATE INDEX assets_parent ON assets (parent_id) WHERE (parent_id IS NOT NULL);
CREATE INDEX assets_serial ON assets (lower((serial)::text)) WHERE (serial IS NOT NULL);
CREATE INDEX assets_tag ON assets (lower((tag)::text));
CREATE INDEX assets_trigrams ON assets USING gin (searchable((tag)::text, (name)::text, (serial)::text, (manufacturer)::text, (model)::text, (category)::text) gin_trgm_ops);
CREATE INDEX assets_warranty ON assets (warranty_until) WHERE (warranty_until IS NOT NULL);
CREATE INDEX assets_with_accents ON assets USING gin (folded(searchable((tag)::text, (name)::text, (serial)::text, (manufacturer)::text, (model)::text, (category)::text)) gin_trgm_ops) WHERE has_accents(searchable((tag)::text, (name)::text, (serial)::text, (manufacturer)::text, (model)::text, (category)::text));
CREATE INDEX assets_words_bde36c2c ON assets USING gin (folded(((((((COALESCE((notes || ' '::text), ''::text) || COALESCE(((supplier)::text || ' '::text), ''::text)) || COALESCE(((order_number)::text || ' '::text), ''::text)) || COALESCE(((os)::text || ' '::text), ''::text)) || COALESCE(((os_version)::text || ' '::text), ''::text)) || COALESCE((currency || ' '::text), ''::text)) || custom_values(extra))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(notes, supplier, order_number, os, os_version, currency, NULLIF(extra, '{}'::jsonb)) > 0);
ALTER INDEX assets_words_bde36c2c ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON assets REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON assets REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON assets REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON assets REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE CONSTRAINT TRIGGER custody_of_changed_asset AFTER UPDATE ON assets DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN (((old.status IS DISTINCT FROM new.status) OR (old.custodian_id IS DISTINCT FROM new.custodian_id))) EXECUTE FUNCTION check_custody();
CREATE CONSTRAINT TRIGGER custody_of_new_asset AFTER INSERT ON assets DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN ((new.status = 'checked_out'::text)) EXECUTE FUNCTION check_custody();
CREATE TRIGGER keep_aliases_delete AFTER DELETE ON assets REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION note_aliases('tag', 'serial', 'name');
CREATE TRIGGER keep_aliases_update AFTER UPDATE ON assets REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION note_aliases('tag', 'serial', 'name');
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON assets FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
CREATE CONSTRAINT TRIGGER not_within_itself AFTER INSERT OR UPDATE OF parent_id ON assets DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN ((new.parent_id IS NOT NULL)) EXECUTE FUNCTION refuse_loop();
CREATE TRIGGER tally_delete AFTER DELETE ON assets REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
CREATE TRIGGER tally_insert AFTER INSERT ON assets REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
CREATE TRIGGER tally_update AFTER UPDATE ON assets REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
ALTER TABLE assets ADD CONSTRAINT assets_custodian_id_fkey FOREIGN KEY (custodian_id) REFERENCES people(id);
ALTER TABLE assets ADD CONSTRAINT assets_location_id_fkey FOREIGN KEY (location_id) REFERENCES locations(id);
ALTER TABLE assets ADD CONSTRAINT assets_parent_id_fkey FOREIGN KEY (parent_id) REFERENCES assets(id) DEFERRABLE INITIALLY DEFERRED;

-- attachments
CREATE TABLE attachments (
    id integer NOT NULL,
    entity text NOT NULL,
    record_id integer NOT NULL,
    name label NOT NULL,
    size integer NOT NULL,
    sha256 text NOT NULL,
    shared boolean DEFAULT false NOT NULL,
    added_by text NOT NULL,
    added_at timestamp with time zone NOT NULL,
    file uuid NOT NULL,
    CONSTRAINT attachments_size_check CHECK ((size > 0))
);
ALTER TABLE attachments ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE attachments ADD CONSTRAINT attachments_file_key UNIQUE (file);
ALTER TABLE attachments ADD CONSTRAINT attachments_pkey PRIMARY KEY (id);
CREATE INDEX attachments_record ON attachments (entity, record_id);
CREATE TRIGGER attachment_has_its_file AFTER INSERT OR UPDATE OF file ON attachments FOR EACH ROW EXECUTE FUNCTION require_stored_file();
CREATE TRIGGER audit_delete AFTER DELETE ON attachments REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON attachments REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON attachments REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON attachments REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE CONSTRAINT TRIGGER links_to_any AFTER INSERT OR UPDATE OF entity, record_id ON attachments DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION require_linked_record();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON attachments FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();

-- audit_log
CREATE TABLE audit_log (
    id bigint NOT NULL,
    change_set_id uuid NOT NULL,
    entity text NOT NULL,
    entity_id integer NOT NULL,
    before jsonb,
    after jsonb,
    rule text DEFAULT NULLIF(current_setting('assetpilot.rule'::text, true), ''::text)
);
ALTER TABLE audit_log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE audit_log ADD CONSTRAINT audit_log_pkey PRIMARY KEY (id);
CREATE INDEX audit_log_change_set ON audit_log (change_set_id);
CREATE INDEX audit_log_entity ON audit_log (entity, entity_id, id);
CREATE INDEX audit_log_former ON audit_log (entity, id) INCLUDE (entity_id) WHERE (before IS NOT NULL);
CREATE INDEX audit_log_links ON audit_log USING gin (linked_ids(entity, before, after)) WITH (fastupdate=off) WHERE (linked_ids(entity, before, after) <> '{}'::text[]);
CREATE INDEX audit_log_removals ON audit_log (entity, id) WHERE (after IS NULL);
CREATE INDEX former_assets_category ON audit_log (((before ->> 'category'::text)), id) WHERE ((before IS NOT NULL) AND (entity = 'assets'::text));
CREATE INDEX former_assets_custodian_id ON audit_log ((((before ->> 'custodian_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'assets'::text));
CREATE INDEX former_assets_location_id ON audit_log ((((before ->> 'location_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'assets'::text));
CREATE INDEX former_assets_parent_id ON audit_log ((((before ->> 'parent_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'assets'::text));
CREATE INDEX former_assets_status ON audit_log (((before ->> 'status'::text)), id) WHERE ((before IS NOT NULL) AND (entity = 'assets'::text));
CREATE INDEX former_assets_tag ON audit_log (((before ->> 'tag'::text)), id) WHERE ((before IS NOT NULL) AND (entity = 'assets'::text));
CREATE INDEX former_checkouts_asset_id ON audit_log ((((before ->> 'asset_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'checkouts'::text));
CREATE INDEX former_checkouts_person_id ON audit_log ((((before ->> 'person_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'checkouts'::text));
CREATE INDEX former_confirmations_asset_id ON audit_log ((((before ->> 'asset_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'confirmations'::text));
CREATE INDEX former_confirmations_person_id ON audit_log ((((before ->> 'person_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'confirmations'::text));
CREATE INDEX former_confirmations_round_id ON audit_log ((((before ->> 'round_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'confirmations'::text));
CREATE INDEX former_dependencies_source ON audit_log ((((before ->> 'source'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'dependencies'::text));
CREATE INDEX former_dependencies_source_asset_id ON audit_log ((((before ->> 'source_asset_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'dependencies'::text));
CREATE INDEX former_dependencies_source_service_id ON audit_log ((((before ->> 'source_service_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'dependencies'::text));
CREATE INDEX former_dependencies_target ON audit_log ((((before ->> 'target'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'dependencies'::text));
CREATE INDEX former_dependencies_target_asset_id ON audit_log ((((before ->> 'target_asset_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'dependencies'::text));
CREATE INDEX former_dependencies_target_service_id ON audit_log ((((before ->> 'target_service_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'dependencies'::text));
CREATE INDEX former_handouts_person_id ON audit_log ((((before ->> 'person_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'handouts'::text));
CREATE INDEX former_handouts_stock_id ON audit_log ((((before ->> 'stock_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'handouts'::text));
CREATE INDEX former_incidents_assignee_id ON audit_log ((((before ->> 'assignee_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'incidents'::text));
CREATE INDEX former_licence_seats_asset_id ON audit_log ((((before ->> 'asset_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'licence_seats'::text));
CREATE INDEX former_licence_seats_licence_id ON audit_log ((((before ->> 'licence_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'licence_seats'::text));
CREATE INDEX former_licence_seats_person_id ON audit_log ((((before ->> 'person_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'licence_seats'::text));
CREATE INDEX former_locations_parent_id ON audit_log ((((before ->> 'parent_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'locations'::text));
CREATE INDEX former_maintenance_tasks_asset_id ON audit_log ((((before ->> 'asset_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'maintenance_tasks'::text));
CREATE INDEX former_maintenance_tasks_assignee_id ON audit_log ((((before ->> 'assignee_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'maintenance_tasks'::text));
CREATE INDEX former_people_manager_id ON audit_log ((((before ->> 'manager_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'people'::text));
CREATE INDEX former_plans_asset_id ON audit_log ((((before ->> 'asset_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'plans'::text));
CREATE INDEX former_plans_licence_id ON audit_log ((((before ->> 'licence_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'plans'::text));
CREATE INDEX former_plans_person_id ON audit_log ((((before ->> 'person_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'plans'::text));
CREATE INDEX former_plans_stock_id ON audit_log ((((before ->> 'stock_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'plans'::text));
CREATE INDEX former_plans_successor_id ON audit_log ((((before ->> 'successor_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'plans'::text));
CREATE INDEX former_requests_approver_id ON audit_log ((((before ->> 'approver_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'requests'::text));
CREATE INDEX former_requests_asset_id ON audit_log ((((before ->> 'asset_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'requests'::text));
CREATE INDEX former_requests_given_id ON audit_log ((((before ->> 'given_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'requests'::text));
CREATE INDEX former_requests_person_id ON audit_log ((((before ->> 'person_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'requests'::text));
CREATE INDEX former_reservations_asset_id ON audit_log ((((before ->> 'asset_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'reservations'::text));
CREATE INDEX former_reservations_person_id ON audit_log ((((before ->> 'person_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'reservations'::text));
CREATE INDEX former_services_owner_id ON audit_log ((((before ->> 'owner_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'services'::text));
CREATE INDEX former_settlements_asset_id ON audit_log ((((before ->> 'asset_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'settlements'::text));
CREATE INDEX former_settlements_person_id ON audit_log ((((before ->> 'person_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'settlements'::text));
CREATE INDEX former_stock_location_id ON audit_log ((((before ->> 'location_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'stock'::text));
CREATE INDEX former_stocktake_items_asset_id ON audit_log ((((before ->> 'asset_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'stocktake_items'::text));
CREATE INDEX former_stocktake_items_stocktake_id ON audit_log ((((before ->> 'stocktake_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'stocktake_items'::text));
CREATE INDEX former_stocktakes_location_id ON audit_log ((((before ->> 'location_id'::text))::integer), id) WHERE ((before IS NOT NULL) AND (entity = 'stocktakes'::text));
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON audit_log FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewriting();
CREATE TRIGGER follow_erasure AFTER UPDATE ON audit_log REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION follow_erasure();

-- blocked_calls
CREATE TABLE blocked_calls (
    id bigint DEFAULT nextval('audit_log_id_seq'::regclass) NOT NULL,
    at timestamp with time zone NOT NULL,
    actor text NOT NULL,
    face text NOT NULL,
    run_id uuid,
    step integer,
    details jsonb NOT NULL,
    caller_id text
);
ALTER TABLE blocked_calls ADD CONSTRAINT blocked_calls_pkey PRIMARY KEY (id);
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON blocked_calls FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewriting();

-- budget_holds
CREATE TABLE budget_holds (
    id bigint NOT NULL,
    budget_id uuid NOT NULL,
    share text,
    made_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    billed_on date,
    microdollars bigint NOT NULL,
    settled boolean DEFAULT false NOT NULL,
    input_tokens bigint DEFAULT 0 NOT NULL,
    output_tokens bigint DEFAULT 0 NOT NULL
);
ALTER TABLE budget_holds ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE budget_holds ADD CONSTRAINT budget_holds_pkey PRIMARY KEY (id);
CREATE INDEX budget_holds_budget ON budget_holds (budget_id);
CREATE INDEX budget_holds_day ON budget_holds (billed_on) WHERE (billed_on IS NOT NULL);
ALTER TABLE budget_holds ADD CONSTRAINT budget_holds_budget_id_fkey FOREIGN KEY (budget_id) REFERENCES budgets(id);

-- budgets
CREATE TABLE budgets (
    id uuid NOT NULL,
    money_microdollars bigint NOT NULL,
    model_calls integer,
    queries integer,
    deadline timestamp with time zone,
    queries_made integer DEFAULT 0 NOT NULL,
    refusal json
);
ALTER TABLE budgets ADD CONSTRAINT budgets_pkey PRIMARY KEY (id);

-- category_types
CREATE TABLE category_types (
    id integer NOT NULL,
    category label NOT NULL,
    held_as text NOT NULL,
    CONSTRAINT category_types_held_as_check CHECK ((held_as = ANY (ARRAY['personal'::text, 'installed'::text, 'unknown'::text])))
);
ALTER TABLE category_types ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE category_types ADD CONSTRAINT category_types_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX category_types_key ON category_types (category_key((category)::text));
CREATE INDEX category_types_words_764632c4 ON category_types USING gin (folded(COALESCE(((category)::text || ' '::text), ''::text)) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(category) > 0);
ALTER INDEX category_types_words_764632c4 ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON category_types REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON category_types REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON category_types REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON category_types REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON category_types FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();

-- change_sets
CREATE TABLE change_sets (
    id uuid NOT NULL,
    "position" bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    actor text NOT NULL,
    face text NOT NULL,
    operation text NOT NULL,
    run_id uuid,
    step integer,
    execution text,
    caller_id text,
    approved_by text
);
ALTER TABLE change_sets ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE change_sets ADD CONSTRAINT change_sets_pkey PRIMARY KEY (id);
ALTER TABLE change_sets ADD CONSTRAINT change_sets_position_key UNIQUE ("position");
ALTER TABLE change_sets ADD CONSTRAINT one_change_per_call UNIQUE (run_id, step);
CREATE INDEX change_sets_at ON change_sets (at) INCLUDE ("position");
CREATE INDEX change_sets_caller ON change_sets (caller_id, face, at);
CREATE INDEX change_sets_loads ON change_sets ("position") WHERE (operation = ANY (ARRAY['seed'::text, 'import'::text, 'create'::text, 'sql'::text]));
CREATE TRIGGER announce AFTER INSERT ON change_sets FOR EACH ROW WHEN ((new.operation <> ALL (ARRAY['seed'::text, 'migration'::text, 'alert'::text]))) EXECUTE FUNCTION announce_change();
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON change_sets FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewriting();
CREATE CONSTRAINT TRIGGER spot_secrets AFTER INSERT ON change_sets DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN ((new.operation = 'sql'::text)) EXECUTE FUNCTION spot_secrets_of_sql();
CREATE TRIGGER wake_checks AFTER INSERT ON change_sets FOR EACH ROW EXECUTE FUNCTION wake_checks();

-- changed_fields
CREATE TABLE changed_fields (
    id bigint DEFAULT nextval('audit_log_id_seq'::regclass) NOT NULL,
    entry bigint NOT NULL,
    change_set_id uuid NOT NULL,
    entity text NOT NULL,
    entity_id integer NOT NULL,
    field text NOT NULL
);
ALTER TABLE changed_fields ADD CONSTRAINT changed_fields_pkey PRIMARY KEY (id);
CREATE INDEX changed_fields_change_set ON changed_fields (change_set_id);
CREATE INDEX changed_fields_entity ON changed_fields (entity, entity_id);

-- channels
CREATE TABLE channels (
    id integer NOT NULL,
    name text NOT NULL,
    type text NOT NULL,
    address text NOT NULL,
    secret text,
    events text[] NOT NULL,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    reminded_at timestamp with time zone,
    off_since timestamp with time zone,
    off_reason text,
    check_ids integer[],
    checked_state text,
    CONSTRAINT channels_type_check CHECK ((type = ANY (ARRAY['webhook'::text, 'slack'::text, 'email'::text])))
);
ALTER TABLE channels ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE channels ADD CONSTRAINT channels_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX channels_name_key ON channels (lower(name));
CREATE TRIGGER new_work AFTER INSERT ON channels FOR EACH ROW EXECUTE FUNCTION mark_new_work();
CREATE TRIGGER switched_on AFTER UPDATE OF off_since ON channels FOR EACH ROW WHEN (((old.off_since IS NOT NULL) AND (new.off_since IS NULL))) EXECUTE FUNCTION mark_new_work();

-- checkouts
CREATE TABLE checkouts (
    id integer NOT NULL,
    asset_id integer NOT NULL,
    person_id integer NOT NULL,
    out_at timestamp with time zone NOT NULL,
    due_on date,
    in_at timestamp with time zone,
    notes text,
    implied boolean DEFAULT false NOT NULL,
    accepted_at timestamp with time zone,
    accepted_terms text,
    confirmed_at timestamp with time zone,
    CONSTRAINT checkouts_check CHECK ((in_at >= out_at)),
    CONSTRAINT checkouts_notes_check CHECK ((length(notes) <= 10000))
);
ALTER TABLE checkouts ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE checkouts ADD CONSTRAINT checkouts_pkey PRIMARY KEY (id);
CREATE INDEX checkouts_asset ON checkouts (asset_id);
CREATE INDEX checkouts_due ON checkouts (due_on) WHERE (in_at IS NULL);
CREATE INDEX checkouts_person ON checkouts (person_id);
CREATE INDEX checkouts_words_a656682c ON checkouts USING gin (folded((COALESCE((notes || ' '::text), ''::text) || COALESCE((accepted_terms || ' '::text), ''::text))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(notes, accepted_terms) > 0);
ALTER INDEX checkouts_words_a656682c ALTER COLUMN 1 SET STATISTICS 0;
CREATE UNIQUE INDEX one_open_checkout ON checkouts (asset_id) WHERE (in_at IS NULL);
CREATE TRIGGER audit_delete AFTER DELETE ON checkouts REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON checkouts REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON checkouts REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON checkouts REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE CONSTRAINT TRIGGER custody_of_checkout AFTER INSERT OR DELETE OR UPDATE ON checkouts DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION check_custody();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON checkouts FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
ALTER TABLE checkouts ADD CONSTRAINT checkouts_asset_id_fkey FOREIGN KEY (asset_id) REFERENCES assets(id);
ALTER TABLE checkouts ADD CONSTRAINT checkouts_person_id_fkey FOREIGN KEY (person_id) REFERENCES people(id);

-- checks
CREATE TABLE checks (
    id integer NOT NULL,
    name label NOT NULL,
    of_kind label NOT NULL,
    conditions jsonb NOT NULL,
    description text,
    sort label,
    enabled boolean DEFAULT true NOT NULL,
    shown_at_zero boolean DEFAULT true NOT NULL,
    urgency text DEFAULT 'soon'::text NOT NULL,
    CONSTRAINT checks_conditions_check CHECK ((jsonb_typeof(conditions) = 'array'::text)),
    CONSTRAINT checks_description_check CHECK ((length(description) <= 10000)),
    CONSTRAINT checks_urgency_check CHECK ((urgency = ANY (ARRAY['now'::text, 'soon'::text, 'later'::text])))
);
ALTER TABLE checks ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE checks ADD CONSTRAINT checks_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX checks_name_key ON checks (lower((name)::text));
CREATE TRIGGER audit_delete AFTER DELETE ON checks REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON checks REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON checks REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON checks REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON checks FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();

-- confirmation_rounds
CREATE TABLE confirmation_rounds (
    id integer NOT NULL,
    name label NOT NULL,
    status text DEFAULT 'open'::text NOT NULL,
    scope text NOT NULL,
    asked_at timestamp with time zone NOT NULL,
    reminded_at timestamp with time zone,
    closed_at timestamp with time zone,
    notes text,
    CONSTRAINT confirmation_rounds_notes_check CHECK ((length(notes) <= 10000)),
    CONSTRAINT confirmation_rounds_status_check CHECK ((status = ANY (ARRAY['open'::text, 'closed'::text])))
);
ALTER TABLE confirmation_rounds ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE confirmation_rounds ADD CONSTRAINT confirmation_rounds_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX confirmation_rounds_name_key ON confirmation_rounds (lower((name)::text));
CREATE INDEX confirmation_rounds_words_8ec1e697 ON confirmation_rounds USING gin (folded(((COALESCE(((name)::text || ' '::text), ''::text) || COALESCE((scope || ' '::text), ''::text)) || COALESCE((notes || ' '::text), ''::text))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(name, scope, notes) > 0);
ALTER INDEX confirmation_rounds_words_8ec1e697 ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON confirmation_rounds REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON confirmation_rounds REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON confirmation_rounds REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON confirmation_rounds REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON confirmation_rounds FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();

-- confirmations
CREATE TABLE confirmations (
    id integer NOT NULL,
    round_id integer,
    person_id integer NOT NULL,
    asset_id integer NOT NULL,
    person_name text NOT NULL,
    email text,
    tag text NOT NULL,
    asset_name text NOT NULL,
    serial text,
    asked_at timestamp with time zone,
    message text,
    answer text DEFAULT 'no_answer'::text NOT NULL,
    answered_at timestamp with time zone,
    notes text,
    resolution text,
    CONSTRAINT confirmations_answer_check CHECK ((answer = ANY (ARRAY['no_answer'::text, 'have'::text, 'dispute'::text]))),
    CONSTRAINT confirmations_message_check CHECK ((message = ANY (ARRAY['sent'::text, 'no_email'::text, 'no_channel'::text, 'failed'::text]))),
    CONSTRAINT confirmations_notes_check CHECK ((length(notes) <= 10000)),
    CONSTRAINT confirmations_resolution_check CHECK ((length(resolution) <= 10000))
);
ALTER TABLE confirmations ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE confirmations ADD CONSTRAINT confirmations_pkey PRIMARY KEY (id);
CREATE INDEX confirmations_asset ON confirmations (asset_id);
CREATE INDEX confirmations_disputed ON confirmations (asset_id) WHERE (answer = 'dispute'::text);
CREATE INDEX confirmations_person ON confirmations (person_id);
CREATE INDEX confirmations_round ON confirmations (round_id);
CREATE INDEX confirmations_words_72f5d502 ON confirmations USING gin (folded(((((((COALESCE((person_name || ' '::text), ''::text) || COALESCE((email || ' '::text), ''::text)) || COALESCE((tag || ' '::text), ''::text)) || COALESCE((asset_name || ' '::text), ''::text)) || COALESCE((serial || ' '::text), ''::text)) || COALESCE((notes || ' '::text), ''::text)) || COALESCE((resolution || ' '::text), ''::text))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(person_name, email, tag, asset_name, serial, notes, resolution) > 0);
ALTER INDEX confirmations_words_72f5d502 ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON confirmations REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON confirmations REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON confirmations REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON confirmations REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE CONSTRAINT TRIGGER closed_round_is_final AFTER UPDATE ON confirmations NOT DEFERRABLE INITIALLY IMMEDIATE FOR EACH ROW WHEN (((old.answer IS DISTINCT FROM new.answer) OR (old.answered_at IS DISTINCT FROM new.answered_at))) EXECUTE FUNCTION keep_closed_round();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON confirmations FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
ALTER TABLE confirmations ADD CONSTRAINT confirmations_asset_id_fkey FOREIGN KEY (asset_id) REFERENCES assets(id);
ALTER TABLE confirmations ADD CONSTRAINT confirmations_person_id_fkey FOREIGN KEY (person_id) REFERENCES people(id);
ALTER TABLE confirmations ADD CONSTRAINT confirmations_round_id_fkey FOREIGN KEY (round_id) REFERENCES confirmation_rounds(id);

-- custom_field_tally
CREATE TABLE custom_field_tally (
    entity text NOT NULL,
    key text NOT NULL,
    shape text NOT NULL,
    records bigint NOT NULL
);

-- decisions
CREATE TABLE decisions (
    proposal_id uuid NOT NULL,
    approved boolean NOT NULL,
    decider_id text NOT NULL,
    decided_by text NOT NULL,
    reason text,
    decided_at timestamp with time zone NOT NULL
);
ALTER TABLE decisions ADD CONSTRAINT decisions_pkey PRIMARY KEY (proposal_id);
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON decisions FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewriting();
CREATE TRIGGER follow_in_slack AFTER INSERT ON decisions FOR EACH ROW EXECUTE FUNCTION follow_in_slack();
ALTER TABLE decisions ADD CONSTRAINT decisions_proposal_id_fkey FOREIGN KEY (proposal_id) REFERENCES proposals(id);

-- dependencies
CREATE TABLE dependencies (
    id integer NOT NULL,
    source_asset_id integer,
    source_service_id integer,
    target_asset_id integer,
    target_service_id integer,
    source integer GENERATED ALWAYS AS (COALESCE(source_asset_id, (- source_service_id))) STORED NOT NULL,
    target integer GENERATED ALWAYS AS (COALESCE(target_asset_id, (- target_service_id))) STORED NOT NULL,
    kind text DEFAULT 'depends_on'::text NOT NULL,
    group_name label,
    min_up integer,
    CONSTRAINT dependencies_kind_check CHECK ((kind = ANY (ARRAY['depends_on'::text, 'runs_on'::text]))),
    CONSTRAINT dependencies_min_up_check CHECK ((min_up >= 1)),
    CONSTRAINT min_up_needs_group CHECK (((min_up IS NULL) OR (group_name IS NOT NULL))),
    CONSTRAINT no_self_dependency CHECK ((source <> target)),
    CONSTRAINT one_source CHECK ((num_nonnulls(source_asset_id, source_service_id) = 1)),
    CONSTRAINT one_target CHECK ((num_nonnulls(target_asset_id, target_service_id) = 1))
);
ALTER TABLE dependencies ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE dependencies ADD CONSTRAINT dependencies_pkey PRIMARY KEY (id);
CREATE INDEX dependencies_group ON dependencies (source, lower((group_name)::text)) WHERE (group_name IS NOT NULL);
CREATE INDEX dependencies_source_asset ON dependencies (source_asset_id) WHERE (source_asset_id IS NOT NULL);
CREATE INDEX dependencies_source_service ON dependencies (source_service_id) WHERE (source_service_id IS NOT NULL);
CREATE INDEX dependencies_target ON dependencies (target) INCLUDE (source, group_name);
CREATE INDEX dependencies_target_asset ON dependencies (target_asset_id) WHERE (target_asset_id IS NOT NULL);
CREATE INDEX dependencies_target_service ON dependencies (target_service_id) WHERE (target_service_id IS NOT NULL);
CREATE INDEX dependencies_words_b5d3e486 ON dependencies USING gin (folded(COALESCE(((group_name)::text || ' '::text), ''::text)) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(group_name) > 0);
ALTER INDEX dependencies_words_b5d3e486 ALTER COLUMN 1 SET STATISTICS 0;
CREATE UNIQUE INDEX one_edge ON dependencies (source, target, COALESCE((group_name)::text, ''::text));
CREATE TRIGGER audit_delete AFTER DELETE ON dependencies REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON dependencies REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON dependencies REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON dependencies REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER group_of_changed_edge BEFORE UPDATE ON dependencies FOR EACH ROW WHEN (((new.group_name IS NOT NULL) AND ((((old.group_name)::text IS DISTINCT FROM (new.group_name)::text) OR (old.source_asset_id IS DISTINCT FROM new.source_asset_id)) OR (old.source_service_id IS DISTINCT FROM new.source_service_id)))) EXECUTE FUNCTION spell_as_its_group();
CREATE TRIGGER group_of_new_edge BEFORE INSERT ON dependencies FOR EACH ROW WHEN ((new.group_name IS NOT NULL)) EXECUTE FUNCTION spell_as_its_group();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON dependencies FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
ALTER TABLE dependencies ADD CONSTRAINT dependencies_source_asset_id_fkey FOREIGN KEY (source_asset_id) REFERENCES assets(id);
ALTER TABLE dependencies ADD CONSTRAINT dependencies_source_service_id_fkey FOREIGN KEY (source_service_id) REFERENCES services(id);
ALTER TABLE dependencies ADD CONSTRAINT dependencies_target_asset_id_fkey FOREIGN KEY (target_asset_id) REFERENCES assets(id);
ALTER TABLE dependencies ADD CONSTRAINT dependencies_target_service_id_fkey FOREIGN KEY (target_service_id) REFERENCES services(id);

-- deploys
CREATE TABLE deploys (
    id integer NOT NULL,
    node label NOT NULL,
    graph_node integer,
    release label,
    deployed_at timestamp with time zone NOT NULL,
    notes text
);
ALTER TABLE deploys ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE deploys ADD CONSTRAINT deploys_pkey PRIMARY KEY (id);
CREATE INDEX deploys_of_node ON deploys (graph_node, deployed_at);
CREATE INDEX deploys_words_68dd9d96 ON deploys USING gin (folded(((COALESCE(((node)::text || ' '::text), ''::text) || COALESCE(((release)::text || ' '::text), ''::text)) || COALESCE((notes || ' '::text), ''::text))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(node, release, notes) > 0);
ALTER INDEX deploys_words_68dd9d96 ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON deploys REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON deploys REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON deploys REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON deploys REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON deploys FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();

-- earlier_sightings
CREATE TABLE earlier_sightings (
    asset_id integer NOT NULL,
    source text NOT NULL,
    source_id text,
    source_tag text,
    is_register boolean NOT NULL,
    added_asset boolean NOT NULL,
    first_listed_at timestamp with time zone NOT NULL,
    last_listed_at timestamp with time zone NOT NULL,
    has_check_ins boolean NOT NULL,
    last_seen_on date,
    supplied jsonb NOT NULL,
    change_set_id uuid,
    is_first boolean NOT NULL,
    replaced_by uuid NOT NULL,
    replaced_at timestamp with time zone DEFAULT now() NOT NULL,
    missing_since timestamp with time zone
);
CREATE INDEX earlier_sightings_age ON earlier_sightings (replaced_at);
CREATE INDEX earlier_sightings_import ON earlier_sightings (replaced_by);

-- exchange_rates
CREATE TABLE exchange_rates (
    id integer NOT NULL,
    currency text NOT NULL,
    rate numeric NOT NULL,
    starts_on date NOT NULL,
    in_currency text,
    CONSTRAINT exchange_rates_currency_check CHECK ((currency ~ '^[A-Z]{3}$'::text)),
    CONSTRAINT exchange_rates_in_currency_check CHECK ((in_currency ~ '^[A-Z]{3}$'::text)),
    CONSTRAINT exchange_rates_rate_check CHECK (((rate > (0)::numeric) AND (rate < '1000000000'::numeric) AND (scale(rate) <= 12))),
    CONSTRAINT rate_is_between_two_currencies CHECK ((currency <> in_currency))
);
ALTER TABLE exchange_rates ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE exchange_rates ADD CONSTRAINT exchange_rates_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX exchange_rates_key ON exchange_rates (currency, in_currency, starts_on) NULLS NOT DISTINCT;
CREATE INDEX exchange_rates_words_4ec7eac4 ON exchange_rates USING gin (folded((COALESCE((currency || ' '::text), ''::text) || COALESCE((in_currency || ' '::text), ''::text))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(currency, in_currency) > 0);
ALTER INDEX exchange_rates_words_4ec7eac4 ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON exchange_rates REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON exchange_rates REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON exchange_rates REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON exchange_rates REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON exchange_rates FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();

-- field_types
CREATE TABLE field_types (
    id integer NOT NULL,
    of_kind label NOT NULL,
    field label NOT NULL,
    type text NOT NULL,
    declared_by label,
    CONSTRAINT field_types_type_check CHECK ((type = ANY (ARRAY['text'::text, 'number'::text, 'date'::text, 'version'::text, 'boolean'::text, 'secret'::text])))
);
ALTER TABLE field_types ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE field_types ADD CONSTRAINT field_types_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX field_types_key ON field_types (lower((of_kind)::text), lower((field)::text));
CREATE INDEX field_types_words_ba898173 ON field_types USING gin (folded(((COALESCE(((of_kind)::text || ' '::text), ''::text) || COALESCE(((field)::text || ' '::text), ''::text)) || COALESCE(((declared_by)::text || ' '::text), ''::text))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(of_kind, field, declared_by) > 0);
ALTER INDEX field_types_words_ba898173 ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON field_types REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON field_types REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON field_types REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON field_types REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON field_types FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
CREATE TRIGGER secrecy_change AFTER INSERT OR DELETE OR UPDATE ON field_types FOR EACH ROW EXECUTE FUNCTION note_secrecy_change();

-- file_folder
CREATE TABLE file_folder (
    is_the_one boolean DEFAULT true NOT NULL,
    id uuid NOT NULL,
    place text NOT NULL,
    CONSTRAINT file_folder_is_the_one_check CHECK (is_the_one)
);
ALTER TABLE file_folder ADD CONSTRAINT file_folder_pkey PRIMARY KEY (is_the_one);

-- freezes
CREATE TABLE freezes (
    id integer NOT NULL,
    name label NOT NULL,
    starts_on date NOT NULL,
    ends_on date NOT NULL,
    notes text,
    extra jsonb DEFAULT '{}'::jsonb NOT NULL,
    CONSTRAINT freeze_ends_after_it_starts CHECK ((ends_on >= starts_on)),
    CONSTRAINT freezes_extra_check CHECK ((jsonb_typeof(extra) = 'object'::text)),
    CONSTRAINT freezes_notes_check CHECK ((length(notes) <= 10000))
);
ALTER TABLE freezes ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE freezes ADD CONSTRAINT freezes_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX freezes_name_key ON freezes (lower((name)::text));
CREATE INDEX freezes_words_197eb6ad ON freezes USING gin (folded(((COALESCE(((name)::text || ' '::text), ''::text) || COALESCE((notes || ' '::text), ''::text)) || custom_values(extra))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(name, notes, NULLIF(extra, '{}'::jsonb)) > 0);
ALTER INDEX freezes_words_197eb6ad ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON freezes REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON freezes REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON freezes REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON freezes REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON freezes FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
CREATE TRIGGER tally_delete AFTER DELETE ON freezes REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
CREATE TRIGGER tally_insert AFTER INSERT ON freezes REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
CREATE TRIGGER tally_update AFTER UPDATE ON freezes REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();

-- handouts
CREATE TABLE handouts (
    id integer NOT NULL,
    stock_id integer NOT NULL,
    person_id integer NOT NULL,
    quantity integer DEFAULT 1 NOT NULL,
    given_on date,
    notes text,
    from_stock boolean DEFAULT true NOT NULL,
    CONSTRAINT handouts_notes_check CHECK ((length(notes) <= 10000)),
    CONSTRAINT handouts_quantity_check CHECK ((quantity > 0))
);
ALTER TABLE handouts ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE handouts ADD CONSTRAINT handouts_pkey PRIMARY KEY (id);
CREATE INDEX handouts_person ON handouts (person_id);
CREATE INDEX handouts_stock ON handouts (stock_id);
CREATE INDEX handouts_words_274d7f71 ON handouts USING gin (folded(COALESCE((notes || ' '::text), ''::text)) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(notes) > 0);
ALTER INDEX handouts_words_274d7f71 ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON handouts REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON handouts REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON handouts REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON handouts REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON handouts FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
ALTER TABLE handouts ADD CONSTRAINT handouts_person_id_fkey FOREIGN KEY (person_id) REFERENCES people(id);
ALTER TABLE handouts ADD CONSTRAINT handouts_stock_id_fkey FOREIGN KEY (stock_id) REFERENCES stock(id);

-- idempotency_keys
CREATE TABLE idempotency_keys (
    caller_id text NOT NULL,
    key text NOT NULL,
    request_hash text NOT NULL,
    result json,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE idempotency_keys ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (caller_id, key);
CREATE INDEX idempotency_keys_age ON idempotency_keys (created_at);

-- import_sources
CREATE TABLE import_sources (
    change_set_id uuid NOT NULL,
    source text NOT NULL
);
ALTER TABLE import_sources ADD CONSTRAINT import_sources_pkey PRIMARY KEY (change_set_id, source);

-- imported_tables
CREATE TABLE imported_tables (
    id bigint NOT NULL,
    source text NOT NULL,
    entity text NOT NULL,
    fingerprint bytea,
    at timestamp with time zone NOT NULL,
    change_set_id uuid
);
ALTER TABLE imported_tables ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE imported_tables ADD CONSTRAINT imported_tables_pkey PRIMARY KEY (id);
CREATE INDEX imported_tables_source ON imported_tables (source, entity);

-- incident_investigations
CREATE TABLE incident_investigations (
    job_id uuid NOT NULL,
    incident_id integer NOT NULL,
    started_at timestamp with time zone NOT NULL,
    finished_at timestamp with time zone,
    summary text,
    likely_cause text,
    allowance text,
    CONSTRAINT incident_investigations_allowance_check CHECK ((allowance = ANY (ARRAY['usual'::text, 'critical'::text])))
);
ALTER TABLE incident_investigations ADD CONSTRAINT incident_investigations_pkey PRIMARY KEY (job_id);
CREATE INDEX automatic_investigations ON incident_investigations (started_at) WHERE (allowance IS NOT NULL);
CREATE INDEX investigations_of_incident ON incident_investigations (incident_id);
CREATE TRIGGER announce AFTER UPDATE OF finished_at ON incident_investigations FOR EACH ROW EXECUTE FUNCTION announce_finding();
CREATE TRIGGER note_move AFTER UPDATE OF incident_id ON incident_investigations FOR EACH ROW WHEN ((new.incident_id <> old.incident_id)) EXECUTE FUNCTION note_move();
ALTER TABLE incident_investigations ADD CONSTRAINT incident_investigations_job_id_fkey FOREIGN KEY (job_id) REFERENCES jobs(id);

-- incident_moves
CREATE TABLE incident_moves (
    change_set_id uuid NOT NULL,
    alert_id bigint,
    job_id uuid,
    from_incident integer NOT NULL,
    to_incident integer NOT NULL,
    joined_by text,
    joined_because text,
    moved_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    CONSTRAINT incident_moves_check CHECK ((num_nonnulls(alert_id, job_id) = 1))
);
CREATE INDEX moves_of_alert ON incident_moves (alert_id);
CREATE INDEX moves_of_change ON incident_moves (change_set_id);
ALTER TABLE incident_moves ADD CONSTRAINT incident_moves_alert_id_fkey FOREIGN KEY (alert_id) REFERENCES alerts(id) ON DELETE CASCADE;
ALTER TABLE incident_moves ADD CONSTRAINT incident_moves_job_id_fkey FOREIGN KEY (job_id) REFERENCES incident_investigations(job_id) ON DELETE CASCADE;

-- incidents
CREATE TABLE incidents (
    id integer NOT NULL,
    title label NOT NULL,
    status text DEFAULT 'open'::text NOT NULL,
    nodes text,
    opened_at timestamp with time zone NOT NULL,
    resolved_at timestamp with time zone,
    cause text,
    notes text,
    extra jsonb DEFAULT '{}'::jsonb NOT NULL,
    severity text,
    assignee_id integer,
    acknowledged_at timestamp with time zone,
    CONSTRAINT incident_ends_after_it_opens CHECK ((resolved_at >= opened_at)),
    CONSTRAINT incidents_severity_check CHECK ((severity = ANY (ARRAY['info'::text, 'warning'::text, 'error'::text, 'critical'::text]))),
    CONSTRAINT incidents_status_check CHECK ((status = ANY (ARRAY['open'::text, 'resolved'::text]))),
    CONSTRAINT resolved_incident_has_a_time CHECK (((status = 'resolved'::text) = (resolved_at IS NOT NULL)))
);
ALTER TABLE incidents ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE incidents ADD CONSTRAINT incidents_pkey PRIMARY KEY (id);
CREATE INDEX incidents_assignee ON incidents (assignee_id);
CREATE INDEX incidents_open ON incidents (id) WHERE (status = 'open'::text);
CREATE TRIGGER announce_new AFTER INSERT ON incidents FOR EACH ROW WHEN ((new.status = 'open'::text)) EXECUTE FUNCTION announce_incident();
CREATE TRIGGER announce_status AFTER UPDATE ON incidents FOR EACH ROW WHEN (((new.status <> old.status) AND (current_setting('assetpilot.flapping'::text, true) IS DISTINCT FROM 'on'::text))) EXECUTE FUNCTION announce_incident();
CREATE TRIGGER audit_delete AFTER DELETE ON incidents REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON incidents REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON incidents REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON incidents REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON incidents FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
CREATE TRIGGER tally_delete AFTER DELETE ON incidents REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
CREATE TRIGGER tally_insert AFTER INSERT ON incidents REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
CREATE TRIGGER tally_update AFTER UPDATE ON incidents REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
ALTER TABLE incidents ADD CONSTRAINT incidents_assignee_id_fkey FOREIGN KEY (assignee_id) REFERENCES people(id);

-- job_steps
CREATE TABLE job_steps (
    job_id uuid NOT NULL,
    name text NOT NULL,
    outcome json NOT NULL
);
ALTER TABLE job_steps ADD CONSTRAINT job_steps_pkey PRIMARY KEY (job_id, name);
ALTER TABLE job_steps ADD CONSTRAINT job_steps_job_id_fkey FOREIGN KEY (job_id) REFERENCES jobs(id);

-- job_telemetry
CREATE TABLE job_telemetry (
    job_id uuid NOT NULL,
    part text NOT NULL,
    words json NOT NULL,
    numbers bytea NOT NULL
);
ALTER TABLE job_telemetry ADD CONSTRAINT job_telemetry_pkey PRIMARY KEY (job_id, part);
ALTER TABLE job_telemetry ADD CONSTRAINT job_telemetry_job_id_fkey FOREIGN KEY (job_id) REFERENCES jobs(id);

-- jobs
CREATE TABLE jobs (
    id uuid NOT NULL,
    agent text,
    key text,
    caller_id text NOT NULL,
    request json NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    started_at timestamp with time zone,
    finished_at timestamp with time zone,
    result json,
    CONSTRAINT jobs_check CHECK (((finished_at IS NULL) = (result IS NULL)))
);
ALTER TABLE jobs ADD CONSTRAINT jobs_agent_key_key UNIQUE (agent, key);
ALTER TABLE jobs ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
CREATE INDEX jobs_caller ON jobs (caller_id, created_at);
CREATE INDEX jobs_finished ON jobs (finished_at);
CREATE INDEX jobs_unfinished ON jobs (id) WHERE (finished_at IS NULL);
ALTER TABLE jobs ADD CONSTRAINT jobs_id_fkey FOREIGN KEY (id) REFERENCES budgets(id);

-- label_addresses
CREATE TABLE label_addresses (
    id integer NOT NULL,
    address label NOT NULL
);
ALTER TABLE label_addresses ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE label_addresses ADD CONSTRAINT label_addresses_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX label_addresses_key ON label_addresses (lower((address)::text));
CREATE INDEX label_addresses_words_f1ba5b12 ON label_addresses USING gin (folded(COALESCE(((address)::text || ' '::text), ''::text)) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(address) > 0);
ALTER INDEX label_addresses_words_f1ba5b12 ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON label_addresses REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON label_addresses REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON label_addresses REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON label_addresses REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON label_addresses FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();

-- last_pruning
CREATE TABLE last_pruning (
    at timestamp with time zone NOT NULL
);

-- licence_seats
CREATE TABLE licence_seats (
    id integer NOT NULL,
    licence_id integer NOT NULL,
    person_id integer,
    asset_id integer,
    CONSTRAINT seat_has_one_holder CHECK ((num_nonnulls(person_id, asset_id) = 1))
);
ALTER TABLE licence_seats ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE licence_seats ADD CONSTRAINT licence_seats_pkey PRIMARY KEY (id);
ALTER TABLE licence_seats ADD CONSTRAINT one_seat_each UNIQUE NULLS NOT DISTINCT (licence_id, person_id, asset_id);
CREATE INDEX licence_seats_asset ON licence_seats (asset_id) WHERE (asset_id IS NOT NULL);
CREATE INDEX licence_seats_person ON licence_seats (person_id) WHERE (person_id IS NOT NULL);
CREATE TRIGGER audit_delete AFTER DELETE ON licence_seats REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON licence_seats REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON licence_seats REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON licence_seats REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON licence_seats FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
ALTER TABLE licence_seats ADD CONSTRAINT licence_seats_asset_id_fkey FOREIGN KEY (asset_id) REFERENCES assets(id);
ALTER TABLE licence_seats ADD CONSTRAINT licence_seats_licence_id_fkey FOREIGN KEY (licence_id) REFERENCES licences(id);
ALTER TABLE licence_seats ADD CONSTRAINT licence_seats_person_id_fkey FOREIGN KEY (person_id) REFERENCES people(id);

-- licences
CREATE TABLE licences (
    id integer NOT NULL,
    name label NOT NULL,
    seats integer NOT NULL,
    unlisted_seats integer DEFAULT 0 NOT NULL,
    expires_on date,
    cost numeric(14,2),
    supplier label,
    order_number label,
    purchased_on date,
    notes text,
    extra jsonb DEFAULT '{}'::jsonb NOT NULL,
    currency text,
    CONSTRAINT licences_cost_check CHECK (((cost >= (0)::numeric) AND (cost <> 'NaN'::numeric))),
    CONSTRAINT licences_currency_check CHECK ((currency ~ '^[A-Z]{3}$'::text)),
    CONSTRAINT licences_extra_check CHECK ((jsonb_typeof(extra) = 'object'::text)),
    CONSTRAINT licences_notes_check CHECK ((length(notes) <= 10000)),
    CONSTRAINT licences_seats_check CHECK ((seats >= 0)),
    CONSTRAINT licences_unlisted_seats_check CHECK ((unlisted_seats >= 0))
);
ALTER TABLE licences ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE licences ADD CONSTRAINT licences_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX licences_name_key ON licences (lower((name)::text));
CREATE INDEX licences_words_9faddba7 ON licences USING gin (folded((((((COALESCE(((name)::text || ' '::text), ''::text) || COALESCE((currency || ' '::text), ''::text)) || COALESCE(((supplier)::text || ' '::text), ''::text)) || COALESCE(((order_number)::text || ' '::text), ''::text)) || COALESCE((notes || ' '::text), ''::text)) || custom_values(extra))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(name, currency, supplier, order_number, notes, NULLIF(extra, '{}'::jsonb)) > 0);
ALTER INDEX licences_words_9faddba7 ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON licences REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON licences REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON licences REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON licences REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER keep_aliases_delete AFTER DELETE ON licences REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION note_aliases('name');
CREATE TRIGGER keep_aliases_update AFTER UPDATE ON licences REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION note_aliases('name');
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON licences FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
CREATE TRIGGER tally_delete AFTER DELETE ON licences REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
CREATE TRIGGER tally_insert AFTER INSERT ON licences REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
CREATE TRIGGER tally_update AFTER UPDATE ON licences REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();

-- locations
CREATE TABLE locations (
    id integer NOT NULL,
    name label NOT NULL,
    city label,
    extra jsonb DEFAULT '{}'::jsonb NOT NULL,
    parent_id integer,
    CONSTRAINT locations_extra_check CHECK ((jsonb_typeof(extra) = 'object'::text))
);
ALTER TABLE locations ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE locations ADD CONSTRAINT locations_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX locations_name_key ON locations (lower((name)::text));
CREATE INDEX locations_parent ON locations (parent_id) WHERE (parent_id IS NOT NULL);
CREATE INDEX locations_words_9f14ea60 ON locations USING gin (folded(((COALESCE(((name)::text || ' '::text), ''::text) || COALESCE(((city)::text || ' '::text), ''::text)) || custom_values(extra))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(name, city, NULLIF(extra, '{}'::jsonb)) > 0);
ALTER INDEX locations_words_9f14ea60 ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON locations REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON locations REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON locations REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON locations REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER keep_aliases_delete AFTER DELETE ON locations REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION note_aliases('name');
CREATE TRIGGER keep_aliases_update AFTER UPDATE ON locations REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION note_aliases('name');
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON locations FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
CREATE CONSTRAINT TRIGGER not_within_itself AFTER INSERT OR UPDATE OF parent_id ON locations DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN ((new.parent_id IS NOT NULL)) EXECUTE FUNCTION refuse_loop();
CREATE TRIGGER tally_delete AFTER DELETE ON locations REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
CREATE TRIGGER tally_insert AFTER INSERT ON locations REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
CREATE TRIGGER tally_update AFTER UPDATE ON locations REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
ALTER TABLE locations ADD CONSTRAINT locations_parent_id_fkey FOREIGN KEY (parent_id) REFERENCES locations(id) DEFERRABLE INITIALLY DEFERRED;

-- long_requests
CREATE TABLE long_requests (
    job_id uuid NOT NULL,
    type text NOT NULL,
    caller_id text NOT NULL,
    caller_name text NOT NULL,
    caller_role text NOT NULL,
    face text NOT NULL,
    request json NOT NULL,
    fingerprint text
);
ALTER TABLE long_requests ADD CONSTRAINT long_requests_pkey PRIMARY KEY (job_id);
ALTER TABLE long_requests ADD CONSTRAINT long_requests_job_id_fkey FOREIGN KEY (job_id) REFERENCES queue(id) ON DELETE CASCADE;

-- maintenance_tasks
CREATE TABLE maintenance_tasks (
    id integer NOT NULL,
    asset_id integer NOT NULL,
    kind text NOT NULL,
    due_on date NOT NULL,
    status text DEFAULT 'scheduled'::text NOT NULL,
    repeat_months integer,
    repeat_day smallint,
    starts_at timestamp with time zone,
    ends_at timestamp with time zone,
    takes_down boolean DEFAULT true NOT NULL,
    assignee_id integer,
    notes text,
    cost numeric(14,2),
    currency text,
    completed_on date,
    CONSTRAINT maintenance_tasks_cost_check CHECK (((cost >= (0)::numeric) AND (cost <> 'NaN'::numeric))),
    CONSTRAINT maintenance_tasks_currency_check CHECK ((currency ~ '^[A-Z]{3}$'::text)),
    CONSTRAINT maintenance_tasks_kind_check CHECK ((kind = ANY (ARRAY['inspection'::text, 'repair'::text, 'firmware_update'::text, 'battery_replacement'::text, 'other'::text]))),
    CONSTRAINT maintenance_tasks_notes_check CHECK ((length(notes) <= 10000)),
    CONSTRAINT maintenance_tasks_repeat_day_check CHECK (((repeat_day >= 29) AND (repeat_day <= 31))),
    CONSTRAINT maintenance_tasks_repeat_months_check CHECK (((repeat_months >= 1) AND (repeat_months <= 120))),
    CONSTRAINT maintenance_tasks_status_check CHECK ((status = ANY (ARRAY['scheduled'::text, 'in_progress'::text, 'done'::text, 'cancelled'::text]))),
    CONSTRAINT only_done_is_completed CHECK (((completed_on IS NULL) OR (status = 'done'::text))),
    CONSTRAINT window_is_whole CHECK ((((starts_at IS NULL) = (ends_at IS NULL)) AND (ends_at > starts_at) AND (ends_at <= (starts_at + '32 days'::interval))))
);
ALTER TABLE maintenance_tasks ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE maintenance_tasks ADD CONSTRAINT maintenance_tasks_pkey PRIMARY KEY (id);
CREATE INDEX maintenance_asset ON maintenance_tasks (asset_id);
CREATE INDEX maintenance_assignee ON maintenance_tasks (assignee_id) WHERE (assignee_id IS NOT NULL);
CREATE INDEX maintenance_due ON maintenance_tasks (due_on) WHERE (status = ANY (ARRAY['scheduled'::text, 'in_progress'::text]));
CREATE INDEX maintenance_tasks_words_998bd393 ON maintenance_tasks USING gin (folded((COALESCE((notes || ' '::text), ''::text) || COALESCE((currency || ' '::text), ''::text))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(notes, currency) > 0);
ALTER INDEX maintenance_tasks_words_998bd393 ALTER COLUMN 1 SET STATISTICS 0;
CREATE UNIQUE INDEX one_open_task ON maintenance_tasks (asset_id, kind, due_on, starts_at, ends_at) NULLS NOT DISTINCT WHERE (status = ANY (ARRAY['scheduled'::text, 'in_progress'::text]));
CREATE TRIGGER audit_delete AFTER DELETE ON maintenance_tasks REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON maintenance_tasks REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON maintenance_tasks REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON maintenance_tasks REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON maintenance_tasks FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
CREATE TRIGGER reopened BEFORE UPDATE ON maintenance_tasks FOR EACH ROW WHEN (((old.status = 'done'::text) AND (new.status <> 'done'::text))) EXECUTE FUNCTION forget_completion();
ALTER TABLE maintenance_tasks ADD CONSTRAINT maintenance_tasks_asset_id_fkey FOREIGN KEY (asset_id) REFERENCES assets(id);
ALTER TABLE maintenance_tasks ADD CONSTRAINT maintenance_tasks_assignee_id_fkey FOREIGN KEY (assignee_id) REFERENCES people(id);

-- mappings
CREATE TABLE mappings (
    source text NOT NULL,
    layout text NOT NULL,
    kind text NOT NULL,
    headers jsonb NOT NULL,
    columns jsonb NOT NULL,
    labels jsonb NOT NULL,
    saved_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
ALTER TABLE mappings ADD CONSTRAINT mappings_pkey PRIMARY KEY (source, layout);

-- memories
CREATE TABLE memories (
    id integer NOT NULL,
    caller_id text NOT NULL,
    kind text NOT NULL,
    text text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    run_id uuid,
    words tsvector GENERATED ALWAYS AS (to_tsvector('english'::regconfig, text)) STORED NOT NULL,
    CONSTRAINT memories_kind_check CHECK ((kind = ANY (ARRAY['fact'::text, 'episode'::text])))
);
ALTER TABLE memories ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE memories ADD CONSTRAINT memories_pkey PRIMARY KEY (id);
ALTER TABLE memories ADD CONSTRAINT memories_run_id_key UNIQUE (run_id);
CREATE INDEX memories_caller ON memories (caller_id, kind, id);
ALTER TABLE memories ADD CONSTRAINT memories_run_id_fkey FOREIGN KEY (run_id) REFERENCES runs(id);

-- merges
CREATE TABLE merges (
    id integer NOT NULL,
    dropped label NOT NULL,
    kept label NOT NULL,
    entity label NOT NULL,
    dropped_record integer NOT NULL,
    kept_record integer NOT NULL
);
ALTER TABLE merges ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE merges ADD CONSTRAINT merges_pkey PRIMARY KEY (id);
CREATE INDEX merges_dropped ON merges (entity, dropped_record);
CREATE INDEX merges_kept ON merges (entity, kept_record);
CREATE INDEX merges_words_eec2291a ON merges USING gin (folded(((COALESCE(((dropped)::text || ' '::text), ''::text) || COALESCE(((kept)::text || ' '::text), ''::text)) || COALESCE(((entity)::text || ' '::text), ''::text))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(dropped, kept, entity) > 0);
ALTER INDEX merges_words_eec2291a ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON merges REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON merges REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON merges REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON merges REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER hand_on_alerts AFTER INSERT ON merges FOR EACH ROW WHEN (((new.entity)::text = 'incidents'::text)) EXECUTE FUNCTION hand_on_alerts();
CREATE TRIGGER hand_on_alerts_of_node AFTER INSERT OR DELETE OR UPDATE OF kept_record ON merges FOR EACH ROW EXECUTE FUNCTION hand_on_alerts_of_node();
CREATE TRIGGER hand_on_aliases AFTER INSERT OR DELETE OR UPDATE OF kept_record ON merges FOR EACH ROW EXECUTE FUNCTION hand_on_aliases();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON merges FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();

-- metric_series
CREATE TABLE metric_series (
    job_id uuid NOT NULL,
    node integer NOT NULL,
    metric text NOT NULL,
    points json NOT NULL,
    baseline json NOT NULL
);
ALTER TABLE metric_series ADD CONSTRAINT metric_series_pkey PRIMARY KEY (job_id, node, metric);
ALTER TABLE metric_series ADD CONSTRAINT metric_series_job_id_fkey FOREIGN KEY (job_id) REFERENCES jobs(id);

-- model_spend
CREATE TABLE model_spend (
    run_id uuid NOT NULL,
    step integer NOT NULL,
    attempt integer NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cache_read_input_tokens bigint NOT NULL,
    cache_creation_input_tokens bigint NOT NULL,
    microdollars bigint NOT NULL
);
ALTER TABLE model_spend ADD CONSTRAINT model_spend_pkey PRIMARY KEY (run_id, step, attempt);
ALTER TABLE model_spend ADD CONSTRAINT model_spend_run_id_fkey FOREIGN KEY (run_id) REFERENCES runs(id);

-- open_streams
CREATE TABLE open_streams (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
ALTER TABLE open_streams ADD CONSTRAINT open_streams_pkey PRIMARY KEY (id);

-- people
CREATE TABLE people (
    id integer NOT NULL,
    name label NOT NULL,
    email label,
    username label,
    department label,
    extra jsonb DEFAULT '{}'::jsonb NOT NULL,
    retired_on date,
    manager_id integer,
    employee_number label,
    starts_on date,
    leaves_on date,
    CONSTRAINT people_extra_check CHECK ((jsonb_typeof(extra) = 'object'::text))
);
ALTER TABLE people ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE people ADD CONSTRAINT people_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX people_email_key ON people (lower((email)::text));
CREATE UNIQUE INDEX people_employee_number_key ON people (lower((employee_number)::text));
CREATE INDEX people_leaving ON people (leaves_on) WHERE ((retired_on IS NULL) AND (leaves_on IS NOT NULL));
CREATE INDEX people_manager ON people (manager_id) WHERE (manager_id IS NOT NULL);
CREATE INDEX people_name ON people (lower((name)::text));
CREATE INDEX people_name_trigrams ON people USING gin (name gin_trgm_ops);
CREATE UNIQUE INDEX people_username_key ON people (lower((username)::text));
CREATE INDEX people_words_a7940ed8 ON people USING gin (folded((((((COALESCE(((name)::text || ' '::text), ''::text) || COALESCE(((email)::text || ' '::text), ''::text)) || COALESCE(((username)::text || ' '::text), ''::text)) || COALESCE(((employee_number)::text || ' '::text), ''::text)) || COALESCE(((department)::text || ' '::text), ''::text)) || custom_values(extra))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(name, email, username, employee_number, department, NULLIF(extra, '{}'::jsonb)) > 0);
ALTER INDEX people_words_a7940ed8 ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON people REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON people REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON people REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON people REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER keep_aliases_delete AFTER DELETE ON people REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION note_aliases('email', 'username', 'employee_number', 'name');
CREATE TRIGGER keep_aliases_update AFTER UPDATE ON people REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION note_aliases('email', 'username', 'employee_number', 'name');
CREATE TRIGGER new_work AFTER INSERT OR UPDATE OF leaves_on, retired_on ON people FOR EACH ROW WHEN (((new.leaves_on IS NOT NULL) AND (new.retired_on IS NULL))) EXECUTE FUNCTION mark_new_work();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON people FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
CREATE TRIGGER tally_delete AFTER DELETE ON people REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
CREATE TRIGGER tally_insert AFTER INSERT ON people REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
CREATE TRIGGER tally_update AFTER UPDATE ON people REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
CREATE TRIGGER untie_tokens AFTER DELETE ON people REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION untie_tokens();
ALTER TABLE people ADD CONSTRAINT people_manager_id_fkey FOREIGN KEY (manager_id) REFERENCES people(id) DEFERRABLE INITIALLY DEFERRED;

-- plans
CREATE TABLE plans (
    id integer NOT NULL,
    person_id integer NOT NULL,
    planned_on date NOT NULL,
    asset_id integer,
    due_on date,
    licence_id integer,
    stock_id integer,
    successor_id integer,
    problem text,
    CONSTRAINT plan_is_one_step CHECK (((num_nonnulls(asset_id, licence_id, stock_id, successor_id) = 1) AND ((due_on IS NULL) OR (asset_id IS NOT NULL)))),
    CONSTRAINT plans_problem_check CHECK ((length(problem) <= 10000)),
    CONSTRAINT successor_is_another CHECK ((successor_id <> person_id))
);
ALTER TABLE plans ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE plans ADD CONSTRAINT plans_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX asset_is_held_once ON plans (asset_id) WHERE (problem IS NULL);
CREATE UNIQUE INDEX one_planned_seat ON plans (licence_id, person_id) WHERE (problem IS NULL);
CREATE UNIQUE INDEX one_successor ON plans (person_id) WHERE ((problem IS NULL) AND (successor_id IS NOT NULL));
CREATE INDEX plans_asset ON plans (asset_id);
CREATE INDEX plans_licence ON plans (licence_id);
CREATE INDEX plans_person ON plans (person_id);
CREATE INDEX plans_stock ON plans (stock_id);
CREATE INDEX plans_successor ON plans (successor_id);
CREATE TRIGGER audit_delete AFTER DELETE ON plans REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON plans REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON plans REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON plans REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER new_work AFTER INSERT OR UPDATE ON plans FOR EACH ROW WHEN ((new.problem IS NULL)) EXECUTE FUNCTION mark_new_work();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON plans FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
ALTER TABLE plans ADD CONSTRAINT plans_asset_id_fkey FOREIGN KEY (asset_id) REFERENCES assets(id);
ALTER TABLE plans ADD CONSTRAINT plans_licence_id_fkey FOREIGN KEY (licence_id) REFERENCES licences(id);
ALTER TABLE plans ADD CONSTRAINT plans_person_id_fkey FOREIGN KEY (person_id) REFERENCES people(id);
ALTER TABLE plans ADD CONSTRAINT plans_stock_id_fkey FOREIGN KEY (stock_id) REFERENCES stock(id);
ALTER TABLE plans ADD CONSTRAINT plans_successor_id_fkey FOREIGN KEY (successor_id) REFERENCES people(id);

-- proposals
CREATE TABLE proposals (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    "position" bigint NOT NULL,
    run_id uuid,
    caller_id text NOT NULL,
    caller_name text NOT NULL,
    face text NOT NULL,
    why text NOT NULL,
    calls json NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    closed text,
    task_token text,
    impact json,
    CONSTRAINT proposals_closed_check CHECK ((closed = ANY (ARRAY['expired'::text, 'superseded'::text, 'cancelled'::text])))
);
ALTER TABLE proposals ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE proposals ADD CONSTRAINT proposals_pkey PRIMARY KEY (id);
CREATE INDEX proposals_expiry ON proposals (expires_at);
CREATE INDEX proposals_run ON proposals (run_id, "position");
CREATE TRIGGER announce AFTER INSERT ON proposals FOR EACH ROW EXECUTE FUNCTION announce_proposal();
ALTER TABLE proposals ADD CONSTRAINT proposals_run_id_fkey FOREIGN KEY (run_id) REFERENCES runs(id);

-- queue
CREATE TABLE queue (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    "position" bigint NOT NULL,
    type text NOT NULL,
    title text NOT NULL,
    key text,
    lane text,
    caller_id text DEFAULT 'system'::text NOT NULL,
    caller_name text DEFAULT 'AssetPilot'::text NOT NULL,
    face text DEFAULT 'worker'::text NOT NULL,
    payload json NOT NULL,
    state jsonb DEFAULT '{}'::jsonb NOT NULL,
    status text DEFAULT 'waiting'::text NOT NULL,
    due_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone,
    deadline timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    progress text,
    result json,
    error json,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    finished_at timestamp with time zone,
    CONSTRAINT queue_check CHECK (((finished_at IS NULL) = (status = ANY (ARRAY['waiting'::text, 'running'::text])))),
    CONSTRAINT queue_status_check CHECK ((status = ANY (ARRAY['waiting'::text, 'running'::text, 'succeeded'::text, 'failed'::text, 'cancelled'::text])))
);
ALTER TABLE queue ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE queue ADD CONSTRAINT queue_key_key UNIQUE (key);
ALTER TABLE queue ADD CONSTRAINT queue_pkey PRIMARY KEY (id);
CREATE INDEX queue_finished ON queue (finished_at);
CREATE INDEX queue_lane ON queue (lane, "position");
CREATE INDEX queue_position ON queue ("position");
CREATE INDEX queue_running ON queue (lane) WHERE (status = 'running'::text);
CREATE INDEX queue_syncs ON queue ("position") WHERE (type = 'sync'::text);
CREATE INDEX queue_unfinished ON queue (due_at, "position") WHERE (finished_at IS NULL);
CREATE TRIGGER forget_long_request AFTER UPDATE OF finished_at ON queue FOR EACH ROW WHEN ((new.finished_at IS NOT NULL)) EXECUTE FUNCTION forget_long_request();
CREATE TRIGGER new_work AFTER INSERT OR UPDATE OF status ON queue FOR EACH ROW WHEN (((new.due_at IS NOT NULL) AND (new.status = ANY (ARRAY['waiting'::text, 'cancelled'::text])))) EXECUTE FUNCTION mark_new_work();

-- rate_windows
CREATE TABLE rate_windows (
    subject text NOT NULL,
    hits timestamp with time zone[] NOT NULL
);
ALTER TABLE rate_windows ADD CONSTRAINT rate_windows_pkey PRIMARY KEY (subject);

-- reminders
CREATE TABLE reminders (
    channel_id integer NOT NULL,
    event text NOT NULL,
    subject text NOT NULL,
    sent_on date NOT NULL
);
ALTER TABLE reminders ADD CONSTRAINT reminders_pkey PRIMARY KEY (channel_id, event, subject);
ALTER TABLE reminders ADD CONSTRAINT reminders_channel_id_fkey FOREIGN KEY (channel_id) REFERENCES channels(id) ON DELETE CASCADE;

-- requests
CREATE TABLE requests (
    id integer NOT NULL,
    person_id integer NOT NULL,
    type text NOT NULL,
    item label,
    asset_id integer,
    reason text,
    status text DEFAULT 'open'::text NOT NULL,
    approver_id integer,
    requested_at timestamp with time zone DEFAULT now() NOT NULL,
    requested_by text,
    answered_at timestamp with time zone,
    answered_by text,
    answer text,
    closed_at timestamp with time zone,
    closed_by text,
    outcome text,
    given_id integer,
    notes text,
    CONSTRAINT request_says_what CHECK (
CASE
    WHEN (type = ANY (ARRAY['equipment'::text, 'licence'::text])) THEN (item IS NOT NULL)
    ELSE (asset_id IS NOT NULL)
END),
    CONSTRAINT requests_answer_check CHECK ((length(answer) <= 10000)),
    CONSTRAINT requests_notes_check CHECK ((length(notes) <= 10000)),
    CONSTRAINT requests_outcome_check CHECK ((length(outcome) <= 10000)),
    CONSTRAINT requests_reason_check CHECK ((length(reason) <= 10000)),
    CONSTRAINT requests_status_check CHECK ((status = ANY (ARRAY['open'::text, 'approved'::text, 'denied'::text, 'fulfilled'::text, 'withdrawn'::text]))),
    CONSTRAINT requests_type_check CHECK ((type = ANY (ARRAY['equipment'::text, 'licence'::text, 'repair'::text, 'lost'::text, 'return'::text])))
);
ALTER TABLE requests ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE requests ADD CONSTRAINT requests_pkey PRIMARY KEY (id);
CREATE INDEX requests_approver ON requests (approver_id);
CREATE INDEX requests_asset ON requests (asset_id);
CREATE INDEX requests_given ON requests (given_id);
CREATE INDEX requests_pending ON requests (status) WHERE (status = ANY (ARRAY['open'::text, 'approved'::text]));
CREATE INDEX requests_person ON requests (person_id);
CREATE INDEX requests_words_df4d9c4e ON requests USING gin (folded((((((((COALESCE(((item)::text || ' '::text), ''::text) || COALESCE((reason || ' '::text), ''::text)) || COALESCE((requested_by || ' '::text), ''::text)) || COALESCE((answered_by || ' '::text), ''::text)) || COALESCE((answer || ' '::text), ''::text)) || COALESCE((closed_by || ' '::text), ''::text)) || COALESCE((outcome || ' '::text), ''::text)) || COALESCE((notes || ' '::text), ''::text))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(item, reason, requested_by, answered_by, answer, closed_by, outcome, notes) > 0);
ALTER INDEX requests_words_df4d9c4e ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON requests REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON requests REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON requests REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON requests REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON requests FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
ALTER TABLE requests ADD CONSTRAINT requests_approver_id_fkey FOREIGN KEY (approver_id) REFERENCES people(id);
ALTER TABLE requests ADD CONSTRAINT requests_asset_id_fkey FOREIGN KEY (asset_id) REFERENCES assets(id);
ALTER TABLE requests ADD CONSTRAINT requests_given_id_fkey FOREIGN KEY (given_id) REFERENCES assets(id);
ALTER TABLE requests ADD CONSTRAINT requests_person_id_fkey FOREIGN KEY (person_id) REFERENCES people(id);

-- reservations
CREATE TABLE reservations (
    id integer NOT NULL,
    asset_id integer NOT NULL,
    person_id integer NOT NULL,
    starts_on date NOT NULL,
    ends_on date NOT NULL,
    notes text,
    CONSTRAINT reservation_ends_after_it_starts CHECK ((ends_on >= starts_on)),
    CONSTRAINT reservations_notes_check CHECK ((length(notes) <= 10000))
);
ALTER TABLE reservations ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE reservations ADD CONSTRAINT reservations_pkey PRIMARY KEY (id);
CREATE INDEX reservations_asset ON reservations (asset_id, ends_on);
CREATE INDEX reservations_person ON reservations (person_id);
CREATE INDEX reservations_words_58c424cf ON reservations USING gin (folded(COALESCE((notes || ' '::text), ''::text)) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(notes) > 0);
ALTER INDEX reservations_words_58c424cf ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON reservations REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON reservations REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON reservations REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON reservations REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON reservations FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
ALTER TABLE reservations ADD CONSTRAINT reservations_asset_id_fkey FOREIGN KEY (asset_id) REFERENCES assets(id);
ALTER TABLE reservations ADD CONSTRAINT reservations_person_id_fkey FOREIGN KEY (person_id) REFERENCES people(id);

-- run_events
CREATE TABLE run_events (
    run_id uuid NOT NULL,
    id integer NOT NULL,
    name text NOT NULL,
    data json NOT NULL
);
ALTER TABLE run_events ADD CONSTRAINT run_events_pkey PRIMARY KEY (run_id, id);
ALTER TABLE run_events ADD CONSTRAINT run_events_run_id_fkey FOREIGN KEY (run_id) REFERENCES runs(id);

-- run_leases
CREATE TABLE run_leases (
    run_id uuid NOT NULL,
    fence integer NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
ALTER TABLE run_leases ADD CONSTRAINT run_leases_pkey PRIMARY KEY (run_id);

-- run_steps
CREATE TABLE run_steps (
    run_id uuid NOT NULL,
    number integer NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    offset_ms bigint NOT NULL,
    duration_ms bigint,
    attempts integer DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    prefix_hash text,
    stop_reason text,
    content json,
    tool_use_id text,
    input json,
    output json,
    steps_shortened integer DEFAULT 0 NOT NULL,
    runs_left_out integer DEFAULT 0 NOT NULL,
    CONSTRAINT run_steps_kind_check CHECK ((kind = ANY (ARRAY['model'::text, 'tool'::text])))
);
ALTER TABLE run_steps ADD CONSTRAINT run_steps_pkey PRIMARY KEY (run_id, number);
CREATE INDEX run_steps_investigating ON run_steps (run_id) WHERE (name = 'investigate'::text);
ALTER TABLE run_steps ADD CONSTRAINT run_steps_run_id_fkey FOREIGN KEY (run_id) REFERENCES runs(id);

-- runs
CREATE TABLE runs (
    id uuid NOT NULL,
    "position" bigint NOT NULL,
    conversation_id uuid NOT NULL,
    caller_id text NOT NULL,
    caller_name text NOT NULL,
    caller_role text NOT NULL,
    face text NOT NULL,
    prompt text NOT NULL,
    opening json NOT NULL,
    mode text NOT NULL,
    credentials text NOT NULL,
    model text NOT NULL,
    replay text,
    recorded text,
    execution text,
    status text DEFAULT 'queued'::text NOT NULL,
    stop_reason text,
    error json,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    started_at timestamp with time zone,
    touched_at timestamp with time zone,
    finished_at timestamp with time zone,
    duration_ms bigint,
    last_event integer DEFAULT 0 NOT NULL,
    events_pruned boolean DEFAULT false NOT NULL,
    caller_person integer,
    CONSTRAINT finished_when_final CHECK (((finished_at IS NULL) = (status = ANY (ARRAY['queued'::text, 'running'::text, 'awaiting_approval'::text])))),
    CONSTRAINT runs_credentials_check CHECK ((credentials = ANY (ARRAY['server'::text, 'caller'::text, 'none'::text]))),
    CONSTRAINT runs_mode_check CHECK ((mode = ANY (ARRAY['live'::text, 'replay'::text, 'mock'::text]))),
    CONSTRAINT runs_status_check CHECK ((status = ANY (ARRAY['queued'::text, 'running'::text, 'awaiting_approval'::text, 'succeeded'::text, 'failed'::text, 'refused'::text, 'max_iterations'::text, 'cancelled'::text])))
);
ALTER TABLE runs ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE runs ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX one_run_at_a_time ON runs (conversation_id) WHERE ((finished_at IS NULL) AND (mode <> 'replay'::text));
CREATE INDEX runs_caller ON runs (caller_id, "position");
CREATE INDEX runs_conversation ON runs (conversation_id, "position");
CREATE INDEX runs_execution ON runs (execution) WHERE (execution IS NOT NULL);
CREATE UNIQUE INDEX runs_position ON runs ("position");
CREATE INDEX runs_unfinished ON runs (created_at) WHERE (finished_at IS NULL);
CREATE INDEX runs_with_events ON runs (finished_at) WHERE (NOT events_pruned);

-- schedules
CREATE TABLE schedules (
    id integer NOT NULL,
    prompt text NOT NULL,
    cron label NOT NULL,
    channel label NOT NULL
);
ALTER TABLE schedules ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE schedules ADD CONSTRAINT schedules_pkey PRIMARY KEY (id);
CREATE INDEX schedules_words_3e285666 ON schedules USING gin (folded(((COALESCE((prompt || ' '::text), ''::text) || COALESCE(((cron)::text || ' '::text), ''::text)) || COALESCE(((channel)::text || ' '::text), ''::text))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(prompt, cron, channel) > 0);
ALTER INDEX schedules_words_3e285666 ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON schedules REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON schedules REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON schedules REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON schedules REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER new_work AFTER INSERT OR DELETE OR UPDATE ON schedules FOR EACH ROW EXECUTE FUNCTION mark_new_work();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON schedules FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();

-- secret_shapes
CREATE TABLE secret_shapes (
    pattern text NOT NULL,
    hidden_since timestamp with time zone NOT NULL
);

-- secrets_spotted
CREATE TABLE secrets_spotted (
    entity text NOT NULL,
    field text NOT NULL
);
ALTER TABLE secrets_spotted ADD CONSTRAINT secrets_spotted_pkey PRIMARY KEY (entity, field);

-- services
CREATE TABLE services (
    id integer NOT NULL,
    name label NOT NULL,
    criticality text DEFAULT 'medium'::text NOT NULL,
    owner_id integer,
    extra jsonb DEFAULT '{}'::jsonb NOT NULL,
    CONSTRAINT services_criticality_check CHECK ((criticality = ANY (ARRAY['critical'::text, 'high'::text, 'medium'::text, 'low'::text]))),
    CONSTRAINT services_extra_check CHECK ((jsonb_typeof(extra) = 'object'::text)),
    CONSTRAINT services_id_check CHECK ((id > 0))
);
ALTER TABLE services ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE services ADD CONSTRAINT services_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX services_name_key ON services (lower((name)::text));
CREATE INDEX services_owner ON services (owner_id) WHERE (owner_id IS NOT NULL);
CREATE INDEX services_words_0f16ddc4 ON services USING gin (folded((COALESCE(((name)::text || ' '::text), ''::text) || custom_values(extra))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(name, NULLIF(extra, '{}'::jsonb)) > 0);
ALTER INDEX services_words_0f16ddc4 ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON services REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON services REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON services REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON services REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER keep_aliases_delete AFTER DELETE ON services REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION note_aliases('name');
CREATE TRIGGER keep_aliases_update AFTER UPDATE ON services REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION note_aliases('name');
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON services FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
CREATE TRIGGER tally_delete AFTER DELETE ON services REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
CREATE TRIGGER tally_insert AFTER INSERT ON services REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
CREATE TRIGGER tally_update AFTER UPDATE ON services REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
ALTER TABLE services ADD CONSTRAINT services_owner_id_fkey FOREIGN KEY (owner_id) REFERENCES people(id);

-- settlements
CREATE TABLE settlements (
    id integer NOT NULL,
    asset_id integer,
    person_id integer,
    field text NOT NULL,
    source label NOT NULL,
    winner text NOT NULL,
    discrepancy integer NOT NULL,
    CONSTRAINT settlements_winner_check CHECK ((winner = ANY (ARRAY['source'::text, 'inventory'::text])))
);
ALTER TABLE settlements ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE settlements ADD CONSTRAINT settled_once UNIQUE (discrepancy);
ALTER TABLE settlements ADD CONSTRAINT settlements_pkey PRIMARY KEY (id);
CREATE INDEX settlements_asset ON settlements (asset_id) WHERE (asset_id IS NOT NULL);
CREATE INDEX settlements_person ON settlements (person_id) WHERE (person_id IS NOT NULL);
CREATE INDEX settlements_words_5eb2f2af ON settlements USING gin (folded((COALESCE((field || ' '::text), ''::text) || COALESCE(((source)::text || ' '::text), ''::text))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(field, source) > 0);
ALTER INDEX settlements_words_5eb2f2af ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON settlements REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON settlements REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON settlements REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON settlements REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON settlements FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
ALTER TABLE settlements ADD CONSTRAINT settlements_asset_id_fkey FOREIGN KEY (asset_id) REFERENCES assets(id);
ALTER TABLE settlements ADD CONSTRAINT settlements_person_id_fkey FOREIGN KEY (person_id) REFERENCES people(id);

-- shipped_checks
CREATE TABLE shipped_checks (
    title text NOT NULL,
    check_id integer,
    fingerprint text NOT NULL
);
ALTER TABLE shipped_checks ADD CONSTRAINT shipped_checks_pkey PRIMARY KEY (title);

-- sightings
CREATE TABLE sightings (
    asset_id integer NOT NULL,
    source text NOT NULL,
    source_id text,
    source_tag text,
    is_register boolean DEFAULT true NOT NULL,
    added_asset boolean DEFAULT false NOT NULL,
    first_listed_at timestamp with time zone DEFAULT now() NOT NULL,
    last_listed_at timestamp with time zone DEFAULT now() NOT NULL,
    has_check_ins boolean DEFAULT false NOT NULL,
    last_seen_on date,
    supplied jsonb DEFAULT '{}'::jsonb NOT NULL,
    change_set_id uuid,
    is_first boolean DEFAULT false NOT NULL,
    missing_since timestamp with time zone
);
ALTER TABLE sightings ADD CONSTRAINT sightings_pkey PRIMARY KEY (asset_id, source);
CREATE INDEX sightings_source_id ON sightings (source, source_id) WHERE (source_id IS NOT NULL);
ALTER TABLE sightings ADD CONSTRAINT sightings_asset_id_fkey FOREIGN KEY (asset_id) REFERENCES assets(id) ON DELETE CASCADE;

-- slack_runs
CREATE TABLE slack_runs (
    run_id uuid NOT NULL,
    channel text NOT NULL,
    thread text NOT NULL,
    asking text
);
ALTER TABLE slack_runs ADD CONSTRAINT slack_runs_pkey PRIMARY KEY (run_id);
CREATE INDEX slack_runs_thread ON slack_runs (channel, thread);
ALTER TABLE slack_runs ADD CONSTRAINT slack_runs_run_id_fkey FOREIGN KEY (run_id) REFERENCES runs(id);

-- sources
CREATE TABLE sources (
    id integer NOT NULL,
    name text NOT NULL,
    type text NOT NULL,
    url text,
    settings jsonb NOT NULL,
    every_seconds integer,
    created_by text NOT NULL,
    created_at timestamp with time zone NOT NULL
);
ALTER TABLE sources ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE sources ADD CONSTRAINT sources_name_key UNIQUE (name);
ALTER TABLE sources ADD CONSTRAINT sources_pkey PRIMARY KEY (id);
CREATE TRIGGER new_work AFTER INSERT ON sources FOR EACH ROW EXECUTE FUNCTION mark_new_work();

-- statements
CREATE TABLE statements (
    id bigint NOT NULL,
    source text NOT NULL,
    entity text NOT NULL,
    entity_id integer NOT NULL,
    said jsonb NOT NULL,
    change_set_id uuid,
    dispute text,
    at timestamp with time zone,
    after_entry bigint,
    CONSTRAINT statements_dispute_check CHECK ((dispute = ANY (ARRAY['open'::text, 'conflict'::text, 'kept'::text, 'over'::text])))
);
ALTER TABLE statements ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE statements ADD CONSTRAINT statements_pkey PRIMARY KEY (id);
CREATE INDEX statements_disputed ON statements (entity, entity_id) WHERE (dispute IS NOT NULL);
CREATE INDEX statements_record ON statements (entity, entity_id);

-- stock
CREATE TABLE stock (
    id integer NOT NULL,
    name label NOT NULL,
    location_id integer,
    quantity integer NOT NULL,
    reorder_at integer,
    notes text,
    extra jsonb DEFAULT '{}'::jsonb NOT NULL,
    CONSTRAINT enough_in_stock CHECK ((quantity >= 0)),
    CONSTRAINT stock_extra_check CHECK ((jsonb_typeof(extra) = 'object'::text)),
    CONSTRAINT stock_notes_check CHECK ((length(notes) <= 10000)),
    CONSTRAINT stock_reorder_at_check CHECK ((reorder_at >= 0))
);
ALTER TABLE stock ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE stock ADD CONSTRAINT stock_pkey PRIMARY KEY (id);
CREATE INDEX stock_location ON stock (location_id);
CREATE UNIQUE INDEX stock_name_key ON stock (lower((name)::text), location_id) NULLS NOT DISTINCT;
CREATE INDEX stock_words_446d9c9d ON stock USING gin (folded(((COALESCE(((name)::text || ' '::text), ''::text) || COALESCE((notes || ' '::text), ''::text)) || custom_values(extra))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(name, notes, NULLIF(extra, '{}'::jsonb)) > 0);
ALTER INDEX stock_words_446d9c9d ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON stock REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON stock REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON stock REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON stock REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON stock FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
CREATE TRIGGER shortage BEFORE UPDATE ON stock FOR EACH ROW WHEN ((new.quantity < 0)) EXECUTE FUNCTION refuse_shortage();
CREATE TRIGGER tally_delete AFTER DELETE ON stock REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
CREATE TRIGGER tally_insert AFTER INSERT ON stock REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
CREATE TRIGGER tally_update AFTER UPDATE ON stock REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION tally_custom_fields();
ALTER TABLE stock ADD CONSTRAINT stock_location_id_fkey FOREIGN KEY (location_id) REFERENCES locations(id);

-- stocktake_items
CREATE TABLE stocktake_items (
    id integer NOT NULL,
    stocktake_id integer NOT NULL,
    asset_id integer,
    code label,
    result text NOT NULL,
    excuse label,
    CONSTRAINT stocktake_items_result_check CHECK ((result = ANY (ARRAY['missing'::text, 'found'::text, 'misplaced'::text, 'unknown'::text])))
);
ALTER TABLE stocktake_items ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE stocktake_items ADD CONSTRAINT one_item_each UNIQUE NULLS NOT DISTINCT (stocktake_id, asset_id, code);
ALTER TABLE stocktake_items ADD CONSTRAINT stocktake_items_pkey PRIMARY KEY (id);
CREATE INDEX stocktake_items_asset ON stocktake_items (asset_id) WHERE (asset_id IS NOT NULL);
CREATE INDEX stocktake_items_words_ec635e1e ON stocktake_items USING gin (folded((COALESCE(((code)::text || ' '::text), ''::text) || COALESCE(((excuse)::text || ' '::text), ''::text))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(code, excuse) > 0);
ALTER INDEX stocktake_items_words_ec635e1e ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON stocktake_items REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON stocktake_items REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON stocktake_items REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON stocktake_items REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON stocktake_items FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
ALTER TABLE stocktake_items ADD CONSTRAINT stocktake_items_asset_id_fkey FOREIGN KEY (asset_id) REFERENCES assets(id);
ALTER TABLE stocktake_items ADD CONSTRAINT stocktake_items_stocktake_id_fkey FOREIGN KEY (stocktake_id) REFERENCES stocktakes(id);

-- stocktakes
CREATE TABLE stocktakes (
    id integer NOT NULL,
    name label NOT NULL,
    location_id integer NOT NULL,
    status text DEFAULT 'open'::text NOT NULL,
    started_on date NOT NULL,
    notes text,
    CONSTRAINT stocktakes_notes_check CHECK ((length(notes) <= 10000)),
    CONSTRAINT stocktakes_status_check CHECK ((status = ANY (ARRAY['open'::text, 'applied'::text, 'cancelled'::text])))
);
ALTER TABLE stocktakes ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE stocktakes ADD CONSTRAINT stocktakes_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX one_open_stocktake ON stocktakes (location_id) WHERE (status = 'open'::text);
CREATE INDEX stocktakes_location ON stocktakes (location_id);
CREATE INDEX stocktakes_words_ddda224a ON stocktakes USING gin (folded((COALESCE(((name)::text || ' '::text), ''::text) || COALESCE((notes || ' '::text), ''::text))) gin_trgm_ops) WITH (gin_pending_list_limit='512') WHERE (num_nonnulls(name, notes) > 0);
ALTER INDEX stocktakes_words_ddda224a ALTER COLUMN 1 SET STATISTICS 0;
CREATE TRIGGER audit_delete AFTER DELETE ON stocktakes REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON stocktakes REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON stocktakes REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON stocktakes REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON stocktakes FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();
ALTER TABLE stocktakes ADD CONSTRAINT stocktakes_location_id_fkey FOREIGN KEY (location_id) REFERENCES locations(id);

-- stored_files
CREATE TABLE stored_files (
    key uuid DEFAULT gen_random_uuid() NOT NULL,
    size integer NOT NULL,
    caller_id text NOT NULL,
    person_id integer,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    attachment_id integer,
    change_set_id uuid,
    is_discarded boolean DEFAULT false NOT NULL
);
ALTER TABLE stored_files ADD CONSTRAINT stored_files_pkey PRIMARY KEY (key);
CREATE INDEX stored_files_person ON stored_files (person_id, created_at) WHERE (person_id IS NOT NULL);

-- terms
CREATE TABLE terms (
    id integer NOT NULL,
    name label NOT NULL,
    category label,
    text text NOT NULL,
    CONSTRAINT terms_fit_a_message CHECK (((text ~ '\S'::text) AND (length(text) <= 4000)))
);
ALTER TABLE terms ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE terms ADD CONSTRAINT terms_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX terms_category_key ON terms (category_key((category)::text)) NULLS NOT DISTINCT;
CREATE TRIGGER audit_delete AFTER DELETE ON terms REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_insert AFTER INSERT ON terms REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER audit_update AFTER UPDATE ON terms REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION audit_changes();
CREATE TRIGGER cascade_to_any AFTER DELETE ON terms REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION remove_linking_rows();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON terms FOR EACH STATEMENT EXECUTE FUNCTION refuse_truncating();

-- tokens
CREATE TABLE tokens (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    secret_hash text NOT NULL,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    revoked_at timestamp with time zone,
    expires_at timestamp with time zone,
    person_id integer,
    CONSTRAINT employee_is_a_person CHECK (((role <> 'employee'::text) OR (person_id IS NOT NULL) OR (revoked_at IS NOT NULL))),
    CONSTRAINT tokens_role_check CHECK ((role = ANY (ARRAY['employee'::text, 'viewer'::text, 'operator'::text, 'admin'::text, 'alerts'::text])))
);
ALTER TABLE tokens ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE tokens ADD CONSTRAINT tokens_secret_hash_key UNIQUE (secret_hash);
CREATE UNIQUE INDEX one_token_per_name ON tokens (name) WHERE (revoked_at IS NULL);

-- undone
CREATE TABLE undone (
    change_set_id uuid NOT NULL,
    undo_id uuid NOT NULL
);
ALTER TABLE undone ADD CONSTRAINT undone_pkey PRIMARY KEY (change_set_id);
CREATE INDEX undone_by ON undone (undo_id);
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON undone FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewriting();
CREATE TRIGGER take_back_aliases AFTER INSERT ON undone REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION take_back_aliases();
CREATE TRIGGER take_back_moves AFTER INSERT ON undone REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION take_back_moves();

-- Types, functions and the rest

CREATE EXTENSION IF NOT EXISTS pg_trgm WITH SCHEMA public;

CREATE DOMAIN label AS text
	CONSTRAINT label_check CHECK (((VALUE <> ''::text) AND (length(VALUE) <= 500)));

CREATE FUNCTION announce(event text, at timestamp with time zone, data json) RETURNS void
    LANGUAGE sql
    BEGIN ATOMIC
 INSERT INTO queue (type, title, lane, payload)  SELECT 'delivery',
             ((announce.event || ' to '::text) || c.name),
             ('channel '::text || c.id),
             json_build_object('channel_id', c.id, 'type', announce.event, 'timestamp', announce.at, 'data', announce.data) AS json_build_object
            FROM channels c
           WHERE (((announce.event = ANY (c.events)) OR ((announce.event = 'incident.updated'::text) AND ('incident.opened'::text = ANY (c.events)))) AND (c.off_since IS NULL))
           ORDER BY c.id;
END;

CREATE FUNCTION announce_change() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$
BEGIN
    PERFORM announce('record.changed', NEW.at, json_build_object(
        'change_id', NEW.id, 'actor', NEW.actor, 'face', NEW.face, 'operation', NEW.operation, 'run_id', NEW.run_id,
        'approved_by', NEW.approved_by));
    RETURN NULL;
END $$;

CREATE FUNCTION announce_finding() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$
BEGIN
    PERFORM announce('incident.investigated', NEW.finished_at,
                     json_build_object('incident_id', NEW.incident_id, 'investigation_id', NEW.job_id));
    RETURN NULL;
END $$;

CREATE FUNCTION announce_incident() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$
BEGIN
    PERFORM announce(CASE NEW.status WHEN 'open' THEN 'incident.opened' ELSE 'incident.resolved' END,
                     coalesce(NEW.resolved_at, NEW.opened_at), json_build_object('incident_id', NEW.id));
    RETURN NULL;
END $$;

CREATE FUNCTION announce_proposal() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$
BEGIN
    PERFORM announce('approval.requested', NEW.created_at, json_build_object('proposal_id', NEW.id));
    RETURN NULL;
END $$;

CREATE FUNCTION as_boolean(value text) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (lower(value) = ANY (ARRAY['true'::text, 'yes'::text, 'y'::text, '1'::text])) THEN true WHEN (lower(value) = ANY (ARRAY['false'::text, 'no'::text, 'n'::text, '0'::text])) THEN false ELSE NULL::boolean END;

CREATE FUNCTION as_date(value text) RETURNS date
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN CASE WHEN ((value ~ '^[0-9]{4}-[0-9]{2}-[0-9]{2}($|[T ])'::text) AND pg_input_is_valid("left"(value, 10), 'date'::text)) THEN ("left"(value, 10))::date ELSE NULL::date END;

CREATE FUNCTION as_number(value text) RETURNS numeric
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (value ~ '^[-+]?[0-9]{1,30}(\.[0-9]{1,30})?$'::text) THEN (value)::numeric WHEN (value ~ '^[-+]?[1-9][0-9]{0,2}((,[0-9]{3}){1,9}\.[0-9]{1,30}|(,[0-9]{3}){2,9})$'::text) THEN (replace(value, ','::text, ''::text))::numeric ELSE NULL::numeric END;

CREATE FUNCTION unit_of(value text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN "substring"(lower(value), '^[0-9.,]+ ?([kmgt]b|[mg]hz|k?w|kg|in|%|u|v)$'::text);

CREATE FUNCTION as_number(value text, unit text) RETURNS numeric
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (as_number("substring"(value, '^([0-9.,]+) ?[A-Za-z%]*$'::text)) * CASE WHEN ((value ~ '[0-9]$'::text) OR (unit_of(value) = unit)) THEN (1)::numeric ELSE (1024.0 ^ ((array_position('{kb,mb,gb,tb}'::text[], unit_of(value)) - array_position('{kb,mb,gb,tb}'::text[], unit)))::numeric) END);

CREATE FUNCTION as_version(value text) RETURNS numeric[]
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((string_to_array(("substring"(value, '[0-9]{1,30}(?:\.[0-9]{1,30})*'::text) || '.0.0.0.0.0'::text), '.'::text))::numeric[])[1:6];

CREATE FUNCTION asking_person() RETURNS integer
    LANGUAGE sql STABLE
    RETURN (NULLIF(current_setting('assetpilot.person'::text, true), ''::text))::integer;

CREATE FUNCTION audit_changes() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    -- A subquery runs once, and only if there is a row to record.
    IF TG_OP = 'INSERT' THEN
        INSERT INTO audit_log (change_set_id, entity, entity_id, after)
        SELECT (SELECT current_change_set()), TG_TABLE_NAME, n.id, to_jsonb(n) FROM new_rows n;
    ELSIF TG_OP = 'DELETE' THEN
        INSERT INTO audit_log (change_set_id, entity, entity_id, before)
        SELECT (SELECT current_change_set()), TG_TABLE_NAME, o.id, to_jsonb(o) FROM old_rows o;
    ELSE
        WITH entries AS (
            INSERT INTO audit_log (change_set_id, entity, entity_id, before, after)
            SELECT (SELECT current_change_set()), TG_TABLE_NAME, id,
                   (array_agg(state) FILTER (WHERE NOT is_new))[1], (array_agg(state) FILTER (WHERE is_new))[1]
            FROM (SELECT id, false AS is_new, to_jsonb(o) AS state FROM old_rows o
                  UNION ALL SELECT id, true, to_jsonb(n) FROM new_rows n) versions
            GROUP BY id
            HAVING count(*) = 1 OR count(DISTINCT state) = 2
            RETURNING id, change_set_id, entity, entity_id, ARRAY(SELECT * FROM fields_differing(before, after)) AS fields)
        INSERT INTO changed_fields (entry, change_set_id, entity, entity_id, field)
        SELECT id, change_set_id, entity, entity_id, unnest(fields) FROM entries;
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION audit_table(audited regclass) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    EXECUTE format('CREATE TRIGGER audit_insert AFTER INSERT ON %s
        REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION audit_changes()', audited);
    EXECUTE format('CREATE TRIGGER audit_update AFTER UPDATE ON %s
        REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows EXECUTE FUNCTION audit_changes()', audited);
    EXECUTE format('CREATE TRIGGER audit_delete AFTER DELETE ON %s
        REFERENCING OLD TABLE AS old_rows EXECUTE FUNCTION audit_changes()', audited);
    EXECUTE format('CREATE TRIGGER no_truncate BEFORE TRUNCATE ON %s EXECUTE FUNCTION refuse_truncating()', audited);
    CALL cascade_to_any(audited);
END $$;

CREATE FUNCTION book_value(cost numeric, bought date, months integer, today date) RETURNS numeric
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN CASE WHEN (months = 0) THEN CASE WHEN (today < bought) THEN cost ELSE 0.00 END ELSE round(((cost * ((months)::numeric - LEAST((months)::numeric, GREATEST((0)::numeric, (((12)::numeric * EXTRACT(year FROM age((today)::timestamp without time zone, (bought)::timestamp without time zone))) + EXTRACT(month FROM age((today)::timestamp without time zone, (bought)::timestamp without time zone))))))) / (months)::numeric), 2) END;

CREATE PROCEDURE cascade_to_any(IN linked regclass)
    LANGUAGE plpgsql
    AS $$
BEGIN
    EXECUTE format('CREATE TRIGGER cascade_to_any AFTER DELETE ON %s
        REFERENCING OLD TABLE AS old_rows EXECUTE FUNCTION remove_linking_rows()', linked);
END $$;

CREATE FUNCTION folded(value text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (octet_length(value) = length(value)) THEN (lower((value COLLATE "C")) COLLATE "default") ELSE replace(replace(replace(translate(regexp_replace(NORMALIZE(lower(value), NFKD), '[\u0300-\u036f]'::text, ''::text, 'g'::text), 'øłđıς'::text, 'oldiσ'::text), 'ß'::text, 'ss'::text), 'æ'::text, 'ae'::text), 'œ'::text, 'oe'::text) END;

CREATE FUNCTION category_key(category text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN regexp_replace(regexp_replace(TRIM(BOTH FROM folded(category)), 'ies?$'::text, 'y'::text), '(?<=..)[es]+$'::text, ''::text);

CREATE FUNCTION usually_held_as(category text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
    AS $_$
DECLARE
    plural CONSTANT text := '(s|es|e|n|en|x)?';
    words CONSTANT text := trim(regexp_replace(folded(category), '[^a-z]+', ' ', 'g'));
    is_personal boolean;
    is_installed boolean;
BEGIN
    is_personal := words ~ ('\m(' || concat_ws('|',
            'laptop|notebook|netbook|ultrabook|chromebook|macbook|mac book|imac|thinkpad|elitebook|probook|zbook',
            'latitude|surface (pro|go|book)|desktop|workstation|computer|pc|tablet|ipad|handheld|pda|pager',
            'phone|smartphone|cellphone|iphone|mobile ?phone|mobile ?device|smartwatch|wearable|sim|sim ?card|e ?reader',
            'monitor|dock|docking ?station|headset|headphone|earbud|airpod|keyboard|mouse|mice|webcam|charger',
            'yubikey|security key|hardware token|end user (device|computing)',
            'ordinateur|postes? de travail|telephone|tablette|ecran|moniteur|casque|clavier|souris|stations? d accueil',
            '(arbeitsplatz)?rechner|arbeitsplatzcomputer|(dienst|firmen)?handy|mobiltelefon|mobilgerat|telefon',
            'bildschirm|tastatur|maus|kopfhorer',
            'ordenador|computador|computadora|telefono|celular|tableta|sobremesa|auricular|teclado|raton',
            'dispositivos? movil|appareils? mobile|estacion(es)? de trabajo') || ')' || plural || '\M')
        -- Alone these are nouns. Beside another word they may only describe it, as in "Mobile crane".
        OR words ~ ('^(mobile|portable|portatil|movil|mac)' || plural || '$');
    is_installed := words ~ ('\m(' || concat_ws('|',
            '[a-z]*server|mainframe|host|hypervisor|esxi?|blade|chassis|cluster|node|vm|virtual ?machine|instance',
            '[a-z]*switch|router|firewall|gateway|load ?balancer|lb|access ?point|wap|network(ing)?|netgear|patch ?panel',
            'storage|san(?!s)|nas|tape library|database|bucket|rack|ups|pdu|power (feed|panel|distribution)|generator',
            'cooling|hvac|crac|air condition(er|ing)|printer|copier|plotter|mfp|cctv|(ip|security) camera|pbx|component',
            'serveur|commutateur|routeur|pare feu|baie|onduleur|imprimante|stockage|reseau|machines? virtuelle',
            'points? d acces|[a-z]*drucker|usv|netzwerk[a-z]*|serverschrank|telefonanlage|virtuelle maschine',
            'servidor|conmutador|enrutador|cortafuegos|impresora|sai|almacenamiento|maquinas? virtual',
            'puntos? de acceso|equipos? de red') || ')' || plural || '\M');
    -- These are for many people, or stay in their place, or are only named after a device.
    IF is_personal AND words ~ ('\m(' || concat_ws('|',
            'shared|kiosk|conference|meeting|room|lab|classroom|desk|ip|voip|system|virtual|cloud|industrial|panel',
            'environment(al)?|temperature|cart(?!e)|trolley|cabinet|locker|booth|software|licen[cs]e',
            'partage|salle|fixe|konferenz|compartid[oa]|sala|fijo')
            || ')' || plural || '\M') THEN
        RETURN 'unknown';
    END IF;
    -- These are carried about, whatever else they are.
    IF is_installed AND words ~ ('\m(mobile?|portable|portatil|movil|usb|external|travel|nintendo)' || plural || '\M') THEN
        RETURN 'unknown';
    END IF;
    RETURN CASE WHEN is_personal AND NOT is_installed THEN 'personal'
                WHEN is_installed AND NOT is_personal THEN 'installed' ELSE 'unknown' END;
END $_$;

CREATE FUNCTION held_as(category text) RETURNS text
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN COALESCE((SELECT said.held_as FROM category_types said WHERE (category_key((said.category)::text) = category_key(held_as.category))), usually_held_as(category));

CREATE FUNCTION categories_held_as() RETURNS jsonb
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN (WITH RECURSIVE known(spelling) AS (SELECT (SELECT (assets.category)::text AS category FROM assets WHERE (assets.category IS NOT NULL) ORDER BY (assets.category)::text LIMIT 1) AS category UNION ALL SELECT (SELECT (assets.category)::text AS category FROM assets WHERE ((assets.category)::text > known_1.spelling) ORDER BY (assets.category)::text LIMIT 1) AS category FROM known known_1 WHERE (known_1.spelling IS NOT NULL)) SELECT jsonb_object_agg(known.spelling, held_as(known.spelling)) AS jsonb_object_agg FROM known WHERE (known.spelling IS NOT NULL));

CREATE FUNCTION check_custody() RETURNS trigger
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    subjects integer[];
    offender text;
BEGIN
    IF TG_TABLE_NAME = 'assets' THEN
        subjects := ARRAY[NEW.id];
    ELSE
        subjects := ARRAY[OLD.asset_id, NEW.asset_id];
    END IF;
    SELECT a.tag INTO offender
    FROM assets a
    LEFT JOIN LATERAL (SELECT * FROM checkouts WHERE asset_id = a.id AND in_at IS NULL LIMIT 1) c ON true
    WHERE a.id = ANY (subjects)
        AND CASE WHEN c.id IS NULL THEN a.status = 'checked_out'
                 ELSE a.status NOT IN ('checked_out', 'maintenance', 'lost')
                      OR a.custodian_id IS DISTINCT FROM c.person_id END;
    IF FOUND THEN
        RAISE check_violation USING CONSTRAINT = 'custody_agrees',
            MESSAGE = format('the status or custodian of %s disagrees with its checkout', offender);
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION current_change_set() RETURNS uuid
    LANGUAGE plpgsql
    AS $$
DECLARE
    declared jsonb := nullif(current_setting('assetpilot.change_set', true), '');
BEGIN
    IF declared IS NULL THEN
        declared := jsonb_build_object(
            'id', gen_random_uuid(), 'at', now(), 'actor', session_user, 'face', 'sql', 'operation', 'sql');
    END IF;
    IF NOT declared ? 'stored' THEN
        INSERT INTO change_sets (id, at, actor, face, operation, run_id, step, execution, caller_id, approved_by)
        SELECT id, at, actor, face, operation, run_id, step, execution, caller_id, approved_by
        FROM jsonb_populate_record(NULL::change_sets, declared);
        PERFORM declare_change_set(declared || '{"stored": true}');
    END IF;
    RETURN declared ->> 'id';
END $$;

CREATE FUNCTION custom_values(extra jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (jsonb_path_query_array(extra, '$.*'::jsonpath))::text;

CREATE FUNCTION declare_change_set(change_set jsonb) RETURNS text
    LANGUAGE sql
    RETURN set_config('assetpilot.change_set'::text, (change_set)::text, true);

CREATE FUNCTION erase_custom_fields(updated regclass, keys jsonb, OUT records bigint, OUT entries bigint) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $_$
DECLARE
    listed text := 'ARRAY(SELECT jsonb_array_elements_text($1))';
BEGIN
    records := update_unaudited(
        updated, format('UPDATE %1$s SET extra = extra - %2$s WHERE extra ?| %2$s', updated, listed), keys);
    entries := update_unaudited('audit_log', format(
        $sql$UPDATE audit_log SET before = before || jsonb_build_object('extra', (before -> 'extra') - %2$s),
                                  after = after || jsonb_build_object('extra', (after -> 'extra') - %2$s)
             WHERE entity = %1$L AND (before -> 'extra' ?| %2$s OR after -> 'extra' ?| %2$s)$sql$, updated, listed),
        keys);
    DELETE FROM custom_field_tally WHERE entity = CAST(updated AS text) AND keys ? key;
END $_$;

CREATE FUNCTION erasure_read(wanted regclass, words text[], runs uuid[]) RETURNS TABLE(place text, run uuid, texts json)
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $_$
DECLARE
    members text;
    whole text;
    run_column text := coalesce(
        (SELECT quote_ident(attname) FROM pg_attribute WHERE attrelid = wanted AND atttypid = 'uuid'::regtype
             AND attname = CASE wanted WHEN 'runs'::regclass THEN 'id' ELSE 'run_id' END),
        'CAST(NULL AS uuid)');
BEGIN
    PERFORM require_erasure();
    SELECT string_agg(format('CAST(t.%1$I AS text) AS %1$I', column_name), ', '),
           string_agg(format('t.%I', column_name), ', ')
    INTO members, whole FROM text_columns WHERE table_name = wanted;
    -- JSON may spell any letter as an escape, and a link may too.
    RETURN QUERY EXECUTE format(
        $sql$SELECT CAST(t.ctid AS text), %1$s, (SELECT row_to_json(own) FROM (SELECT %2$s) own) FROM %3$s t
             WHERE $1 IS NULL OR %1$s = ANY ($2) OR folded(concat_ws(' ', %4$s)) LIKE ANY ($1 || '{%%\\\\u%%, %%\\%%c%%}')$sql$,
        run_column, members, wanted, whole)
    USING CASE WHEN words IS NOT NULL THEN ARRAY(SELECT '%' || folded(word) || '%' FROM unnest(words) word) END, runs;
END $_$;

CREATE FUNCTION erasure_resample(updated regclass) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$
BEGIN
    PERFORM require_erasure();
    EXECUTE format('ANALYZE %s', updated);
END $$;

CREATE FUNCTION erasure_write(updated regclass, changes jsonb) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $_$
DECLARE
    assignments text := (
        SELECT string_agg(format(
            '%1$I = CASE WHEN change.value ? %1$L THEN CAST(change.value ->> %1$L AS %2$s) ELSE t.%1$I END',
            column_name, column_type), ', ')
        FROM text_columns WHERE table_name = updated
            AND column_name IN (SELECT jsonb_object_keys(value) FROM jsonb_each(changes)));
BEGIN
    RETURN update_unaudited(updated, format(
        'UPDATE %s t SET %s FROM jsonb_each($1) change WHERE t.ctid = CAST(change.key AS tid)', updated, assignments),
        changes);
END $_$;

CREATE FUNCTION fields_differing(before jsonb, after jsonb) RETURNS SETOF text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT key.key
    FROM jsonb_object_keys(fields_differing.after) key(key)
   WHERE (((fields_differing.before -> key.key) <> (fields_differing.after -> key.key)) AND ((key.key <> 'extra'::text) OR (jsonb_typeof((fields_differing.after -> 'extra'::text)) <> 'object'::text)))
 UNION ALL
  SELECT ('extra.'::text || key.key)
    FROM jsonb_object_keys(
         CASE
             WHEN (((fields_differing.before -> 'extra'::text) <> (fields_differing.after -> 'extra'::text)) AND (jsonb_typeof((fields_differing.after -> 'extra'::text)) = 'object'::text)) THEN (
             CASE jsonb_typeof((fields_differing.before -> 'extra'::text))
                 WHEN 'object'::text THEN (fields_differing.before -> 'extra'::text)
                 ELSE '{}'::jsonb
             END || (fields_differing.after -> 'extra'::text))
             ELSE NULL::jsonb
         END) key(key)
   WHERE (((fields_differing.before -> 'extra'::text) ->> key.key) IS DISTINCT FROM ((fields_differing.after -> 'extra'::text) ->> key.key));
END;

CREATE FUNCTION find_token(hash text) RETURNS TABLE(id uuid, name text, role text, person_id integer)
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    BEGIN ATOMIC
 SELECT t.id,
     t.name,
     t.role,
     t.person_id
    FROM tokens t
   WHERE ((t.secret_hash = find_token.hash) AND (t.revoked_at IS NULL) AND ((t.expires_at IS NULL) OR (t.expires_at > now())));
END;

CREATE FUNCTION follow_erasure() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    DELETE FROM changed_fields f USING new_rows l
    WHERE (f.entity, f.entity_id, f.entry) = (l.entity, l.entity_id, l.id)
        AND f.field NOT IN (SELECT * FROM fields_differing(l.before, l.after));
    INSERT INTO changed_fields (entry, change_set_id, entity, entity_id, field)
    SELECT id, change_set_id, entity, entity_id, differing FROM new_rows l, fields_differing(before, after) differing
    WHERE NOT EXISTS (
        SELECT FROM changed_fields f WHERE (f.entity, f.entity_id, f.entry, f.field) = (l.entity, l.entity_id, l.id, differing));
    RETURN NULL;
END $$;

CREATE FUNCTION follow_in_slack() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$
BEGIN
    INSERT INTO queue (type, title, lane, payload)
    SELECT 'slack', 'Slack: go on after a decision', 'slack ' || s.channel || ' ' || s.thread,
           json_build_object('action', 'follow', 'value', p.id, 'channel', s.channel, 'thread', s.thread)
    FROM proposals p JOIN slack_runs s USING (run_id) WHERE p.id = NEW.proposal_id;
    RETURN NULL;
END $$;

CREATE FUNCTION forget_completion() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.completed_on := NULL;
    RETURN NEW;
END $$;

CREATE FUNCTION forget_long_request() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$
BEGIN
    DELETE FROM long_requests
    WHERE job_id IN (SELECT job_id FROM long_requests WHERE job_id = NEW.id FOR UPDATE SKIP LOCKED);
    RETURN NULL;
END $$;

CREATE FUNCTION hand_on_alerts() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$
BEGIN
    UPDATE alerts SET incident_id = NEW.kept_record, joined_by = 'person',
        joined_because = format('It came with incident %s, which was merged into this one.', NEW.dropped_record)
    WHERE incident_id = NEW.dropped_record;
    UPDATE incident_investigations SET incident_id = NEW.kept_record WHERE incident_id = NEW.dropped_record;
    -- A merge by alerts sees to its own messages and follow-up.
    IF (SELECT operation FROM change_sets WHERE id = current_change_set()) <> 'alert' THEN
        PERFORM request_investigation(NEW.kept_record);
        PERFORM announce('incident.resolved', s.at, json_build_object('incident_id', entity_id))
        FROM audit_log JOIN change_sets s ON s.id = change_set_id
        WHERE (s.id, entity, entity_id) = (current_change_set(), 'incidents', NEW.dropped_record)
            AND after IS NULL AND before ->> 'status' = 'open';
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION hand_on_alerts_of_node() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$
DECLARE
    sign integer := CASE coalesce(NEW.entity, OLD.entity) WHEN 'assets' THEN 1 WHEN 'services' THEN -1 END;
    dropped integer := sign * coalesce(NEW.dropped_record, OLD.dropped_record);
BEGIN
    UPDATE alerts SET node = coalesce(sign * NEW.kept_record, dropped), first_node = dropped
    WHERE node = coalesce(sign * OLD.kept_record, dropped) AND coalesce(first_node, node) = dropped;
    RETURN NULL;
END $$;

CREATE FUNCTION hand_on_aliases() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$
BEGIN
    UPDATE aliases SET record_id = coalesce(NEW.kept_record, OLD.dropped_record)
    WHERE entity = coalesce(NEW.entity, OLD.entity) AND record_id = coalesce(OLD.kept_record, NEW.dropped_record)
        AND first_record = coalesce(NEW.dropped_record, OLD.dropped_record);
    RETURN NULL;
END $$;

CREATE FUNCTION has_accents(value text) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (octet_length(value) <> length(value));

CREATE FUNCTION heir_of(of_entity text, record integer) RETURNS integer
    LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN COALESCE((SELECT max(merges.kept_record) AS max FROM merges WHERE (((merges.entity)::text = heir_of.of_entity) AND (merges.dropped_record = heir_of.record))), record);

CREATE FUNCTION held_since(asset integer, holder integer) RETURNS timestamp with time zone
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    assets integer[] := asset || ARRAY(SELECT dropped_record FROM merges WHERE entity = 'assets' AND kept_record = asset);
    holders integer[] := holder || ARRAY(SELECT dropped_record FROM merges WHERE entity = 'people' AND kept_record = holder);
BEGIN
    RETURN greatest(
        (SELECT s.at FROM unnest(assets) known (id),
             LATERAL (SELECT * FROM audit_log WHERE (entity, entity_id) = ('assets', known.id) OFFSET 0) l
         JOIN change_sets s ON s.id = l.change_set_id
         WHERE CAST(after ->> 'custodian_id' AS integer) = ANY (holders)
             AND (before -> 'custodian_id' IS DISTINCT FROM after -> 'custodian_id'
                  OR before ->> 'status' IN ('lost', 'retired'))
             AND s.operation NOT IN ('undo', 'merge_records')
             AND NOT EXISTS (SELECT FROM undone WHERE change_set_id = s.id)
         ORDER BY l.id DESC LIMIT 1),
        (SELECT max(in_at) FROM checkouts WHERE asset_id = asset));
END $$;

CREATE FUNCTION in_words(field text, value text) RETURNS text
    LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN CASE WHEN (field = 'location_id'::text) THEN ((SELECT locations.name FROM locations WHERE (locations.id = (in_words.value)::integer)))::text WHEN (field = 'parent_id'::text) THEN ((SELECT assets.tag FROM assets WHERE (assets.id = (in_words.value)::integer)))::text WHEN (field = ANY (ARRAY['custodian_id'::text, 'manager_id'::text])) THEN (SELECT CASE WHEN (EXISTS (SELECT FROM people other WHERE ((lower((other.name)::text) = lower((p.name)::text)) AND (other.id <> p.id)))) THEN format('%s (%s)'::text, p.name, COALESCE((p.email)::text, (p.username)::text, ('id:'::text || p.id))) ELSE (p.name)::text END AS name FROM people p WHERE (p.id = (in_words.value)::integer)) ELSE value END;

CREATE PROCEDURE index_former_values(IN audited text, IN field text, IN type text DEFAULT 'integer'::text)
    LANGUAGE plpgsql
    AS $$
BEGIN
    EXECUTE format('CREATE INDEX %I ON audit_log (CAST(before ->> %L AS %s), id) WHERE before IS NOT NULL AND entity = %L',
                   format('former_%s_%s', audited, field), field, type, audited);
END $$;

CREATE FUNCTION is_lost_key(field text, value text, successor text, model text) RETURNS boolean
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((value IS NOT NULL) AND (lower(value) IS DISTINCT FROM lower(successor)) AND ((field <> 'name'::text) OR (value IS DISTINCT FROM model)));

CREATE PROCEDURE keep_aliases(IN kept_table text, VARIADIC keys text[])
    LANGUAGE plpgsql
    AS $$
DECLARE
    arguments text := (SELECT string_agg(quote_literal(key), ', ') FROM unnest(keys) key);
BEGIN
    EXECUTE format('CREATE OR REPLACE TRIGGER keep_aliases_update AFTER UPDATE ON %I
        REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows EXECUTE FUNCTION note_aliases(%s)',
        kept_table, arguments);
    EXECUTE format('CREATE OR REPLACE TRIGGER keep_aliases_delete AFTER DELETE ON %I
        REFERENCING OLD TABLE AS old_rows EXECUTE FUNCTION note_aliases(%s)', kept_table, arguments);
    DELETE FROM aliases WHERE entity = kept_table AND field = ANY (keys);
    -- Seeding reuses ids, so what came before it is about other records.
    INSERT INTO aliases
    SELECT kept_table, entity_id, coalesce(m.kept_record, entity_id), key, before ->> key, s.id
    FROM audit_log l JOIN change_sets s ON s.id = l.change_set_id
    LEFT JOIN merges m ON (m.entity, m.dropped_record) = (kept_table, l.entity_id), unnest(keys) key
    WHERE l.entity = kept_table AND before IS NOT NULL AND s.operation <> 'undo'
        AND s.position > (SELECT coalesce(max(position), 0) FROM change_sets WHERE operation = 'seed')
        AND NOT EXISTS (SELECT FROM undone WHERE change_set_id = s.id)
        AND is_lost_key(key, before ->> key, after ->> key, before ->> 'model')
    ORDER BY l.id;
END $$;

CREATE FUNCTION keep_closed_round() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF EXISTS (SELECT FROM confirmation_rounds WHERE id = NEW.round_id AND status = 'closed') THEN
        RAISE check_violation USING CONSTRAINT = 'closed_round_is_final', MESSAGE = 'The round is closed';
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION keep_custom_fields(kept regclass) RETURNS void
    LANGUAGE plpgsql
    AS $_$
BEGIN
    EXECUTE format('CREATE TRIGGER tally_insert AFTER INSERT ON %s
        REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION tally_custom_fields()', kept);
    EXECUTE format('CREATE TRIGGER tally_update AFTER UPDATE ON %s
        REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows EXECUTE FUNCTION tally_custom_fields()', kept);
    EXECUTE format('CREATE TRIGGER tally_delete AFTER DELETE ON %s
        REFERENCING OLD TABLE AS old_rows EXECUTE FUNCTION tally_custom_fields()', kept);
    EXECUTE format($sql$INSERT INTO custom_field_tally SELECT %L, key, shape_of(value), count(*)
        FROM %s, jsonb_each_text(extra) WHERE value <> '' GROUP BY 2, 3$sql$, kept, kept);
    PERFORM tally_records(kept);
END $_$;

CREATE FUNCTION limit_statements(milliseconds integer) RETURNS text
    LANGUAGE sql
    RETURN set_config('statement_timeout'::text, (milliseconds)::text, true);

CREATE PROCEDURE link_to_any(IN linking text)
    LANGUAGE plpgsql
    AS $$
BEGIN
    EXECUTE format('CREATE CONSTRAINT TRIGGER links_to_any AFTER INSERT OR UPDATE OF entity, record_id ON %I
        DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION require_linked_record()', linking);
    EXECUTE format('CREATE INDEX %I ON %I (entity, record_id)', linking || '_record', linking);
END $$;

CREATE FUNCTION linked_ids(entity text, before jsonb, after jsonb) RETURNS text[]
    LANGUAGE sql IMMUTABLE
    RETURN array_remove(CASE entity WHEN 'dependencies'::text THEN ARRAY[(before ->> 'source'::text), (after ->> 'source'::text), (before ->> 'target'::text), (after ->> 'target'::text)] ELSE ARRAY["left"((before ->> 'asset_id'::text), 12), "left"((after ->> 'asset_id'::text), 12), "left"((before ->> 'person_id'::text), 12), "left"((after ->> 'person_id'::text), 12), "left"((before ->> 'custodian_id'::text), 12), "left"((after ->> 'custodian_id'::text), 12), "left"((before ->> 'parent_id'::text), 12), "left"((after ->> 'parent_id'::text), 12), "left"((before ->> 'manager_id'::text), 12), "left"((after ->> 'manager_id'::text), 12), "left"((before ->> 'assignee_id'::text), 12), "left"((after ->> 'assignee_id'::text), 12)] END, NULL::text);

CREATE FUNCTION location_path(innermost integer) RETURNS text[]
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN ARRAY(WITH RECURSIVE above AS (SELECT locations.id, locations.name, locations.parent_id, 0 AS steps FROM locations WHERE (locations.id = location_path.innermost) UNION ALL SELECT l.id, l.name, l.parent_id, (above_1.steps + 1) FROM (above above_1 JOIN locations l ON ((l.id = above_1.parent_id)))) CYCLE id SET loops USING visited SELECT (above.name)::text AS name FROM above WHERE (NOT above.loops) ORDER BY above.steps DESC);

CREATE FUNCTION locations_within(outermost integer) RETURNS integer[]
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN ARRAY(WITH RECURSIVE within(id) AS (SELECT locations_within.outermost AS outermost UNION SELECT l.id FROM (within within_1 JOIN locations l ON ((l.parent_id = within_1.id)))) SELECT within.id FROM within);

CREATE FUNCTION lock_groups() RETURNS void
    LANGUAGE sql
    RETURN pg_advisory_xact_lock((hashtext('assetpilot groups'::text))::bigint);

CREATE FUNCTION mark_new_work() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM set_config('assetpilot.new_work', 'on', true);
    RETURN NULL;
END $$;

CREATE FUNCTION milliseconds_since(moment timestamp with time zone) RETURNS bigint
    LANGUAGE sql
    RETURN COALESCE(GREATEST((EXTRACT(epoch FROM (clock_timestamp() - moment)) * (1000)::numeric), (0)::numeric), (0)::numeric);

CREATE FUNCTION note_aliases() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $_$
DECLARE
    declared jsonb := nullif(current_setting('assetpilot.change_set', true), '');
    later text := CASE TG_OP WHEN 'UPDATE' THEN 'new_rows' ELSE '(SELECT * FROM old_rows WHERE false)' END;
    keys text;
    differs text;
BEGIN
    IF declared ->> 'operation' IN ('undo', 'seed', 'erase') THEN
        RETURN NULL;
    END IF;
    SELECT string_agg(format('(%1$L, CAST(o.%1$I AS text), CAST(n.%1$I AS text))', key), ', '),
           string_agg(format('o.%1$I IS DISTINCT FROM n.%1$I', key), ' OR ')
    INTO keys, differs FROM unnest(TG_ARGV) key;
    EXECUTE format(
        $sql$INSERT INTO aliases SELECT %L, o.id, o.id, field, value, (SELECT current_change_set())
             FROM old_rows o LEFT JOIN %s n ON n.id = o.id, LATERAL (VALUES %s) keys (field, value, successor)
             WHERE (%s) AND is_lost_key(field, value, successor, to_jsonb(o) ->> 'model')$sql$,
        TG_TABLE_NAME, later, keys, differs);
    RETURN NULL;
END $_$;

CREATE FUNCTION note_move() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$
BEGIN
    IF TG_TABLE_NAME = 'alerts' THEN
        INSERT INTO incident_moves (change_set_id, alert_id, from_incident, to_incident, joined_by, joined_because)
        VALUES (current_change_set(), OLD.id, OLD.incident_id, NEW.incident_id, OLD.joined_by, OLD.joined_because);
    ELSE
        INSERT INTO incident_moves (change_set_id, job_id, from_incident, to_incident)
        VALUES (current_change_set(), OLD.job_id, OLD.incident_id, NEW.incident_id);
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION note_secrecy_change() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$
BEGIN
    IF OLD.declared_by IS NOT NULL THEN
        INSERT INTO secrets_spotted VALUES (lower(OLD.of_kind), 'extra.' || OLD.field) ON CONFLICT DO NOTHING;
    END IF;
    UPDATE secret_shapes SET hidden_since = clock_timestamp();
    RETURN NULL;
END $$;

CREATE FUNCTION refuse_loop() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $_$
DECLARE
    loops boolean;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('assetpilot parents'));
    EXECUTE format('WITH RECURSIVE above (id) AS (
            SELECT parent_id FROM %1$I WHERE id = $1
            UNION SELECT (SELECT parent_id FROM %1$I t WHERE t.id = above.id) FROM above WHERE id IS NOT NULL)
        SELECT EXISTS (SELECT FROM above WHERE id = $1)', TG_TABLE_NAME) INTO loops USING NEW.id;
    IF loops THEN
        RAISE check_violation USING CONSTRAINT = 'not_within_itself', MESSAGE = format('%s would lie within itself', NEW.name);
    END IF;
    RETURN NULL;
END $_$;

CREATE FUNCTION refuse_rewriting() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE insufficient_privilege USING MESSAGE = format('%s is append-only', TG_TABLE_NAME);
END $$;

CREATE FUNCTION refuse_shortage() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE check_violation USING CONSTRAINT = 'enough_in_stock', MESSAGE = format(
        '%s has %s left, and that would take %s', NEW.name, to_char(OLD.quantity, 'FM9,999,999,990'),
        to_char(CAST(OLD.quantity AS bigint) - NEW.quantity, 'FM9,999,999,990'));
END $$;

CREATE FUNCTION refuse_truncating() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE insufficient_privilege USING
        MESSAGE = format('Truncating %s would not be audited. Use DELETE.', TG_TABLE_NAME);
END $$;

CREATE FUNCTION remove_linking_rows() RETURNS trigger
    LANGUAGE plpgsql
    AS $_$
DECLARE
    linking regclass;
BEGIN
    IF EXISTS (SELECT FROM old_rows) THEN
        FOR linking IN SELECT tgrelid FROM pg_trigger WHERE tgname = 'links_to_any' AND tgrelid <> TG_RELID LOOP
            EXECUTE format('DELETE FROM %s WHERE entity = $1 AND record_id IN (SELECT id FROM old_rows)', linking)
            USING CAST(TG_TABLE_NAME AS text);
        END LOOP;
    END IF;
    RETURN NULL;
END $_$;

CREATE FUNCTION request_investigation(incident integer) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    BEGIN ATOMIC
 UPDATE alerts SET news_at = clock_timestamp()
   WHERE (alerts.id = ( SELECT min(alerts_1.id) AS min
            FROM alerts alerts_1
           WHERE (alerts_1.incident_id = request_investigation.incident)));
 INSERT INTO queue (type, title, lane, payload)  SELECT 'incident',
             ('Follow up incident '::text || incidents.id),
             'incident',
             json_build_object('incident_id', incidents.id) AS json_build_object
            FROM incidents
           WHERE (incidents.id = request_investigation.incident);
END;

CREATE FUNCTION request_sync(source integer, caller_id text, caller_name text, face text, options jsonb) RETURNS uuid
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    BEGIN ATOMIC
 INSERT INTO queue (type, title, lane, caller_id, caller_name, face, payload)  SELECT 'sync',
             ('Sync of '::text || s.name),
             ('source '::text || s.id),
             request_sync.caller_id AS caller_id,
             request_sync.caller_name AS caller_name,
             request_sync.face AS face,
             ((request_sync.options || jsonb_build_object('source_id', s.id)))::json AS "json"
            FROM sources s
           WHERE (s.id = request_sync.source)
   RETURNING queue.id;
END;

CREATE FUNCTION require_erasure() RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    declared uuid := current_change_set();
BEGIN
    IF NOT EXISTS (SELECT FROM change_sets WHERE id = declared AND operation = 'erase') THEN
        RAISE insufficient_privilege USING MESSAGE = 'This is only for an erasure';
    END IF;
END $$;

CREATE FUNCTION require_likeness(likeness real) RETURNS text
    LANGUAGE sql
    RETURN set_config('pg_trgm.word_similarity_threshold'::text, (likeness)::text, true);

CREATE FUNCTION require_linked_record() RETURNS trigger
    LANGUAGE plpgsql
    AS $_$
DECLARE
    is_met boolean;
BEGIN
    -- The check is deferred, so the row may have gone or moved since.
    EXECUTE format('SELECT EXISTS (SELECT FROM %I WHERE id = $2 FOR KEY SHARE)
                        OR NOT EXISTS (SELECT FROM %I WHERE (id, record_id, entity) = ($1, $2, $3))',
                   NEW.entity, TG_TABLE_NAME)
    INTO is_met USING NEW.id, NEW.record_id, NEW.entity;
    IF NOT is_met THEN
        RAISE foreign_key_violation USING CONSTRAINT = TG_NAME, TABLE = TG_TABLE_NAME,
            MESSAGE = format('%s has no record %s', NEW.entity, NEW.record_id);
    END IF;
    RETURN NULL;
END $_$;

CREATE FUNCTION require_stored_file() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM stored_files WHERE key = NEW.file AND NOT is_discarded) THEN
        RAISE foreign_key_violation USING CONSTRAINT = TG_NAME, TABLE = TG_TABLE_NAME,
            MESSAGE = 'The file is not stored';
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION searchable(tag text, name text, serial text, manufacturer text, model text, category text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((((((tag || ' '::text) || name) || COALESCE((' '::text || serial), ''::text)) || COALESCE((' '::text || manufacturer), ''::text)) || COALESCE((' '::text || model), ''::text)) || COALESCE((' '::text || category), ''::text));

CREATE FUNCTION secrets_quoted(quoting text, fields jsonb) RETURNS SETOF text
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    BEGIN ATOMIC
 SELECT stored.value
    FROM ( SELECT DISTINCT ((l.after -> 'extra'::text) ->> f.key) AS value
            FROM (jsonb_to_recordset(secrets_quoted.fields) f(entity text, key text)
              JOIN audit_log l USING (entity))) stored
   WHERE
         CASE
             WHEN ("substring"(stored.value, '[[:alnum:]]+'::text) IN ( SELECT regexp_split_to_table(secrets_quoted.quoting, '[^[:alnum:]]+'::text) AS regexp_split_to_table)) THEN (strpos(secrets_quoted.quoting, split_part("left"(stored.value, 40), '
'::text, 1)) > 0)
             ELSE NULL::boolean
         END;
END;

CREATE FUNCTION send_notice(event text, at timestamp with time zone, data json, is_personal boolean) RETURNS bigint
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    BEGIN ATOMIC
 WITH sent AS (
          INSERT INTO queue (type, title, lane, payload)  SELECT 'delivery',
                     (((send_notice.event || COALESCE((' for '::text || ((send_notice.data -> 'person'::text) ->> 'name'::text)), ''::text)) || ' to '::text) || c.name),
                     ('channel '::text || c.id),
                     json_build_object('channel_id', c.id, 'type', send_notice.event, 'timestamp', send_notice.at, 'data', send_notice.data) AS json_build_object
                    FROM channels c
                   WHERE ((send_notice.event = ANY (c.events)) AND (c.off_since IS NULL) AND ((c.address = 'borrower'::text) = send_notice.is_personal))
                   ORDER BY c.id
           RETURNING 1 AS "?column?"
         )
  SELECT count(*) AS count
    FROM sent;
END;

CREATE FUNCTION shape_of(value text) RETURNS text
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN CASE WHEN ((value ~ '^[^-+0-9vVtTfFyYnN]'::text) OR (value ~ '^0[0-9]+$'::text)) THEN 'text'::text WHEN (as_number(value) IS NOT NULL) THEN 'number'::text WHEN (unit_of(value) IS NOT NULL) THEN ('number '::text || unit_of(value)) WHEN (as_date(value) IS NOT NULL) THEN 'date'::text WHEN (value ~ '^[0-9]{1,2}\.[0-9]{1,2}\.(19|20)[0-9]{2}$'::text) THEN 'text'::text WHEN (value ~ '^[vV]?[0-9]+(\.[0-9]+){2,}($|[-+ (])'::text) THEN 'version'::text WHEN (as_boolean(value) IS NOT NULL) THEN 'boolean'::text ELSE 'text'::text END;

CREATE FUNCTION spell_as_its_group() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    PERFORM lock_groups();
    NEW.group_name := coalesce(
        (SELECT group_name FROM dependencies
         WHERE source = coalesce(NEW.source_asset_id, -NEW.source_service_id) AND group_name IS NOT NULL
             AND lower(group_name) = lower(NEW.group_name) AND id <> NEW.id
         ORDER BY source, lower(group_name) LIMIT 1),
        NEW.group_name);
    RETURN NEW;
END $$;

CREATE FUNCTION spot_secrets(change_set uuid) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
BEGIN
    INSERT INTO secrets_spotted
    SELECT DISTINCT entity, field FROM (
        SELECT DISTINCT entity, field, value FROM audit_log, texts_of(after)
        WHERE (change_set IS NULL OR change_set_id = change_set)
            -- A secret is long, or else something introduces it.
            AND (length(value) >= 15 OR value ~ '[:= ]') OFFSET 0) texts
    WHERE value ~ (SELECT pattern FROM secret_shapes WHERE pattern <> '')
    ON CONFLICT DO NOTHING;
END $$;

CREATE FUNCTION spot_secrets_of_sql() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$
BEGIN
    PERFORM spot_secrets(NEW.id);
    RETURN NULL;
END $$;

CREATE FUNCTION stop_with_client() RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM set_config('client_connection_check_interval', '200', true);
EXCEPTION WHEN invalid_parameter_value THEN
    -- A server on Windows cannot tell, and runs the statement to its time limit.
    NULL;
END $$;

CREATE FUNCTION take_back_aliases() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$
BEGIN
    DELETE FROM aliases WHERE change_set_id IN (SELECT change_set_id FROM new_rows);
    RETURN NULL;
END $$;

CREATE FUNCTION take_back_moves() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$
DECLARE
    move record;
BEGIN
    FOR move IN
        SELECT change_set_id, from_incident, to_incident, max(moved_at) AS at
        FROM incident_moves JOIN new_rows USING (change_set_id) GROUP BY 1, 2, 3 ORDER BY at DESC
    LOOP
        UPDATE alerts a SET incident_id = m.from_incident, joined_by = m.joined_by, joined_because = m.joined_because
        FROM incident_moves m
        WHERE (m.change_set_id, m.from_incident) = (move.change_set_id, move.from_incident)
            AND a.id = m.alert_id AND a.incident_id = move.to_incident;
        UPDATE incident_investigations i SET incident_id = m.from_incident FROM incident_moves m
        WHERE (m.change_set_id, m.from_incident) = (move.change_set_id, move.from_incident)
            AND i.job_id = m.job_id AND i.incident_id = move.to_incident;
        -- What came later follows its node, unless that had alerts on both sides.
        UPDATE alerts SET incident_id = move.from_incident
        WHERE incident_id = move.to_incident AND node IN (
            SELECT node FROM alerts WHERE incident_id = move.from_incident
            EXCEPT SELECT node FROM alerts WHERE incident_id = move.to_incident AND stored_at < move.at);
        PERFORM request_investigation(move.to_incident);
    END LOOP;
    -- Nothing stays behind in an incident that the undo has removed.
    FOR move IN
        SELECT from_incident, to_incident FROM incident_moves JOIN new_rows USING (change_set_id)
        WHERE NOT EXISTS (SELECT FROM incidents WHERE id = to_incident) GROUP BY 1, 2 ORDER BY max(moved_at) DESC
    LOOP
        UPDATE alerts SET incident_id = move.from_incident WHERE incident_id = move.to_incident;
        UPDATE incident_investigations SET incident_id = move.from_incident WHERE incident_id = move.to_incident;
        UPDATE incident_moves SET from_incident = move.from_incident WHERE from_incident = move.to_incident;
        PERFORM request_investigation(move.from_incident);
    END LOOP;
    RETURN NULL;
END $$;

CREATE FUNCTION tally_custom_fields() RETURNS trigger
    LANGUAGE plpgsql
    AS $_$
BEGIN
    EXECUTE format(
        $sql$INSERT INTO custom_field_tally
            SELECT %L, key, shape_of(value), sum(records) FROM (
                SELECT key, value, sum(records) AS records FROM (
                    SELECT extra, sum(sign) AS records FROM (%s) signed WHERE extra <> '{}'
                    GROUP BY extra HAVING sum(sign) <> 0) changed, jsonb_each_text(extra)
                WHERE value <> '' GROUP BY key, value) counted
            GROUP BY 2, 3 HAVING sum(records) <> 0$sql$,
        TG_TABLE_NAME,
        concat_ws(' UNION ALL ',
            CASE WHEN TG_OP <> 'DELETE' THEN 'SELECT extra, 1 AS sign FROM new_rows' END,
            CASE WHEN TG_OP <> 'INSERT' THEN 'SELECT extra, -1 AS sign FROM old_rows' END));
    IF TG_OP = 'INSERT' THEN
        INSERT INTO custom_field_tally SELECT TG_TABLE_NAME, '', 'record', count(*) FROM new_rows HAVING count(*) > 0;
    ELSIF TG_OP = 'DELETE' THEN
        INSERT INTO custom_field_tally SELECT TG_TABLE_NAME, '', 'record', -count(*) FROM old_rows HAVING count(*) > 0;
    END IF;
    RETURN NULL;
END $_$;

CREATE FUNCTION tally_records(kept regclass) RETURNS void
    LANGUAGE plpgsql
    AS $_$
BEGIN
    EXECUTE format('LOCK TABLE %s IN SHARE MODE', kept);
    EXECUTE format($sql$INSERT INTO custom_field_tally SELECT %L, '', 'record', count(*) FROM %s
        HAVING count(*) > 0$sql$, kept, kept);
END $_$;

CREATE FUNCTION texts_of(state jsonb) RETURNS TABLE(field text, value text)
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    BEGIN ATOMIC
 SELECT jsonb_each.key,
     (jsonb_each.value #>> '{}'::text[])
    FROM jsonb_each(texts_of.state) jsonb_each(key, value)
   WHERE (jsonb_typeof(jsonb_each.value) = 'string'::text)
 UNION ALL
  SELECT ('extra.'::text || jsonb_each_text.key),
     jsonb_each_text.value
    FROM jsonb_each_text(
         CASE jsonb_typeof((texts_of.state -> 'extra'::text))
             WHEN 'object'::text THEN (texts_of.state -> 'extra'::text)
             ELSE NULL::jsonb
         END) jsonb_each_text(key, value);
END;

CREATE FUNCTION unaudited_table_in_use(leaving_out text[]) RETURNS text
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    query text;
    in_use text;
BEGIN
    SELECT string_agg(format('SELECT %L WHERE EXISTS (SELECT FROM %I)', relname, relname), ' UNION ALL ')
    INTO query FROM pg_class c
    WHERE relnamespace = CAST('public' AS regnamespace) AND relkind IN ('r', 'p') AND relname <> ALL (leaving_out)
        AND has_table_privilege(c.oid, 'SELECT')
        AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgname = 'audit_insert');
    EXECUTE query || ' LIMIT 1' INTO in_use;
    RETURN in_use;
END $$;

CREATE FUNCTION untie_tokens() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$
BEGIN
    UPDATE tokens SET person_id = NULL,
        revoked_at = coalesce(revoked_at, CASE WHEN role = 'employee' THEN clock_timestamp() END)
    WHERE person_id IN (SELECT id FROM old_rows);
    RETURN NULL;
END $$;

CREATE FUNCTION update_unaudited(updated regclass, statement text, argument jsonb) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
DECLARE
    guards text[] := ARRAY(
        SELECT quote_ident(tgname) FROM pg_trigger
        WHERE tgrelid = updated AND tgfoid IN ('audit_changes'::regproc, 'refuse_rewriting'::regproc));
    guard text;
    changed bigint;
BEGIN
    PERFORM require_erasure();
    -- A table cannot be altered while its checks are pending.
    SET CONSTRAINTS ALL IMMEDIATE;
    FOREACH guard IN ARRAY guards LOOP
        EXECUTE format('ALTER TABLE %s DISABLE TRIGGER %s', updated, guard);
    END LOOP;
    EXECUTE statement USING argument;
    GET DIAGNOSTICS changed = ROW_COUNT;
    FOREACH guard IN ARRAY guards LOOP
        EXECUTE format('ALTER TABLE %s ENABLE TRIGGER %s', updated, guard);
    END LOOP;
    RETURN changed;
END $$;

CREATE FUNCTION wake_checks() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'public', 'pg_temp'
    AS $$
BEGIN
    IF EXISTS (SELECT FROM check_listeners) THEN
        PERFORM set_config('assetpilot.new_work', 'on', true);
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION without_secrets(value text) RETURNS text
    LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN CASE WHEN (EXISTS (SELECT FROM secrets_spotted)) THEN regexp_replace(value, (SELECT secret_shapes.pattern FROM secret_shapes), '\1\2[redacted]'::text, 'g'::text) ELSE value END;

CREATE VIEW audit_trail AS
 SELECT l.id,
    l.change_set_id,
    s.at,
    s.actor,
    s.face,
    s.operation,
    s.run_id,
    s.step,
    s.execution,
    l.entity,
    l.entity_id,
    l.before,
    l.after,
    s.approved_by,
    ( SELECT undone.undo_id
           FROM undone
          WHERE (undone.change_set_id = s.id)) AS undone_by
   FROM (audit_log l
     JOIN change_sets s ON ((s.id = l.change_set_id)));

CREATE VIEW check_listeners AS
 SELECT name,
    check_ids
   FROM channels
  WHERE (('check.matched'::text = ANY (events)) AND (off_since IS NULL));

CREATE VIEW disputes AS
 SELECT d.id,
    d.source,
    d.entity,
    d.entity_id,
    word.key AS name,
    word.value AS said,
    d.dispute,
    d.at,
        CASE d.dispute
            WHEN 'kept'::text THEN 'inventory'::text
            ELSE s.winner
        END AS winner
   FROM ((statements d
     CROSS JOIN LATERAL jsonb_each_text(d.said) word(key, value))
     LEFT JOIN settlements s ON ((s.discrepancy = d.id)))
  WHERE ((d.dispute <> 'over'::text) AND (NOT (EXISTS ( SELECT
           FROM undone
          WHERE (undone.change_set_id = d.change_set_id)))) AND (NOT (EXISTS ( SELECT
           FROM statements later
          WHERE (((later.entity = d.entity) AND (later.entity_id = d.entity_id) AND (later.source = d.source)) AND (later.dispute IS NOT NULL) AND (later.id > d.id) AND (later.said ? word.key) AND (NOT (EXISTS ( SELECT
                   FROM undone
                  WHERE (undone.change_set_id = later.change_set_id)))))))));

CREATE VIEW field_secrecy AS
 SELECT lower((of_kind)::text) AS kind,
    field,
    (type = 'secret'::text) AS is_secret
   FROM field_types
  WHERE ((type = 'secret'::text) OR (declared_by IS NOT NULL));

CREATE VIEW unsettled_disputes AS
 SELECT d.id,
    d.source,
    d.at,
    d.name,
    a.id AS asset_id,
    p.id AS person_id,
    told.status AS said_status,
    told.holder AS said_holder,
    shown.field,
    ours.value,
    theirs.value AS said
   FROM (((((((disputes d
     LEFT JOIN assets a ON (((d.entity = 'assets'::text) AND (a.id = d.entity_id))))
     LEFT JOIN people p ON (((d.entity = 'people'::text) AND (p.id = d.entity_id))))
     CROSS JOIN LATERAL ( SELECT
                CASE
                    WHEN (d.name = 'custody'::text) THEN split_part(d.said, ' '::text, 1)
                    ELSE NULL::text
                END AS status,
                CASE
                    WHEN (d.name = 'custody'::text) THEN heir_of('people'::text, (NULLIF(split_part(d.said, ' '::text, 2), ''::text))::integer)
                    ELSE NULL::integer
                END AS holder
         OFFSET 0) told)
     CROSS JOIN LATERAL ( SELECT
                CASE
                    WHEN (d.name <> 'custody'::text) THEN d.name
                    WHEN ((told.status = a.status) AND (told.holder IS NULL)) THEN 'status'::text
                    WHEN (told.status = a.status) THEN 'custodian_id'::text
                    WHEN ((told.status = ANY (ARRAY['maintenance'::text, 'lost'::text, 'retired'::text])) OR (a.status = ANY (ARRAY['maintenance'::text, 'lost'::text, 'retired'::text])) OR (COALESCE(told.holder, a.custodian_id) IS NULL)) THEN 'status'::text
                    WHEN ((told.status = 'in_use'::text) AND (told.holder IS NULL)) THEN 'status'::text
                    ELSE 'custodian_id'::text
                END AS field
         OFFSET 0) shown)
     CROSS JOIN LATERAL ( SELECT
                CASE d.entity
                    WHEN 'assets'::text THEN to_jsonb(a.*)
                    ELSE to_jsonb(p.*)
                END AS state
         OFFSET 0) record)
     CROSS JOIN LATERAL ( SELECT
                CASE
                    WHEN starts_with(shown.field, 'extra.'::text) THEN ((record.state -> 'extra'::text) ->> substr(shown.field, 7))
                    WHEN (shown.field = ANY (ARRAY['purchase_cost'::text, 'sale_price'::text])) THEN (trim_scale(((record.state ->> shown.field))::numeric) || COALESCE((' '::text || a.currency), ''::text))
                    WHEN (jsonb_typeof((record.state -> shown.field)) = 'number'::text) THEN (trim_scale(((record.state -> shown.field))::numeric))::text
                    ELSE (record.state ->> shown.field)
                END AS value
         OFFSET 0) ours)
     CROSS JOIN LATERAL ( SELECT
                CASE shown.field
                    WHEN 'status'::text THEN told.status
                    WHEN 'custodian_id'::text THEN (told.holder)::text
                    WHEN 'location_id'::text THEN (heir_of('locations'::text, (d.said)::integer))::text
                    WHEN 'parent_id'::text THEN (heir_of('assets'::text, (d.said)::integer))::text
                    WHEN 'manager_id'::text THEN (heir_of('people'::text, (d.said)::integer))::text
                    ELSE (d.said ||
                    CASE
                        WHEN ((shown.field = ANY (ARRAY['purchase_cost'::text, 'sale_price'::text])) AND (d.said !~~ '% %'::text)) THEN COALESCE((' '::text || a.currency), ''::text)
                        ELSE ''::text
                    END)
                END AS value
         OFFSET 0) theirs)
  WHERE ((d.winner IS NULL) AND (COALESCE(a.id, p.id) IS NOT NULL) AND (folded(ours.value) IS DISTINCT FROM folded(theirs.value)) AND (NOT (EXISTS ( SELECT
           FROM sightings
          WHERE (((sightings.asset_id = a.id) AND (sightings.source = d.source)) AND ((sightings.missing_since IS NOT NULL) OR ((shown.field = 'status'::text) AND (told.holder IS NOT NULL) AND (NOT sightings.is_register))))))) AND (NOT (EXISTS ( SELECT
           FROM field_secrecy s
          WHERE (s.is_secret AND (s.kind = d.entity) AND (regexp_replace(folded(('extra.'::text || (s.field)::text)), '[\s_]'::text, ''::text, 'g'::text) = regexp_replace(folded(d.name), '[\s_]'::text, ''::text, 'g'::text)))))));

CREATE VIEW discrepancies AS
 SELECT (id)::integer AS id,
    asset_id,
    person_id,
        CASE
            WHEN starts_with(field, 'extra.'::text) THEN field
            ELSE regexp_replace(field, '_id$'::text, ''::text)
        END AS field,
    without_secrets(in_words(field, value)) AS value,
    source,
    without_secrets(in_words(field, said)) AS source_value,
    at AS since
   FROM unsettled_disputes;

CREATE VIEW import_jobs AS
 SELECT id,
    caller_id,
    caller_name,
    face,
    payload AS options,
        CASE status
            WHEN 'waiting'::text THEN 'awaiting_upload'::text
            WHEN 'cancelled'::text THEN 'failed'::text
            ELSE status
        END AS status,
    deadline,
    progress,
    result AS report,
    error
   FROM queue
  WHERE (type = 'import'::text);

CREATE VIEW incident_edits AS
 SELECT l.entity_id AS incident_id,
    s.at,
    l.id AS entry,
    told.field,
    s.actor,
    (
        CASE
            WHEN (s.operation = 'alert'::text) THEN 'Monitoring'::text
            ELSE s.actor
        END || told.text) AS text
   FROM (audit_log l
     JOIN change_sets s ON ((s.id = l.change_set_id))),
    LATERAL ( VALUES ('status'::text,
                CASE (l.after ->> 'status'::text)
                    WHEN 'open'::text THEN ' reopened it.'::text
                    ELSE ' resolved it.'::text
                END), ('cause'::text,COALESCE((
                CASE
                    WHEN (s.operation = ANY (ARRAY['undo'::text, 'merge_records'::text])) THEN ' carried over the cause: '::text
                    WHEN (((s.run_id IS NOT NULL) OR (s.face = 'mcp'::text)) AND (s.approved_by IS NULL)) THEN ' had a model record the cause: '::text
                    ELSE ' confirmed the cause: '::text
                END || (l.after ->> 'cause'::text)), ' withdrew the cause.'::text)), ('notes'::text,COALESCE((' noted: '::text || (l.after ->> 'notes'::text)), ' removed the notes.'::text)), ('severity'::text,COALESCE(((' set the severity to '::text || (l.after ->> 'severity'::text)) || '.'::text), ' removed the severity.'::text)), ('acknowledged_at'::text,
                CASE
                    WHEN ((l.after ->> 'acknowledged_at'::text) IS NULL) THEN ' withdrew the acknowledgement.'::text
                    WHEN (s.operation = 'merge_records'::text) THEN ' merged in an incident that was acknowledged.'::text
                    WHEN ((l.before ->> 'acknowledged_at'::text) IS NULL) THEN ' acknowledged it.'::text
                    ELSE ' corrected the time of the acknowledgement.'::text
                END), ('assignee_id'::text,
                CASE
                    WHEN ((l.after ->> 'assignee_id'::text) IS NULL) THEN ' unassigned it.'::text
                    ELSE ((' assigned it to '::text || COALESCE((( SELECT people.name
                       FROM people
                      WHERE (people.id = ((l.after ->> 'assignee_id'::text))::integer)))::text, ( SELECT (gone.before ->> 'name'::text)
                       FROM audit_log gone
                      WHERE ((gone.entity = 'people'::text) AND (gone.entity_id = ((l.after ->> 'assignee_id'::text))::integer))
                      ORDER BY gone.id DESC
                     LIMIT 1), 'somebody who is no longer recorded'::text)) || '.'::text)
                END)) told(field, text)
  WHERE ((l.entity = 'incidents'::text) AND
        CASE
            WHEN (l.before IS NULL) THEN ((told.field = ANY (ARRAY['acknowledged_at'::text, 'assignee_id'::text])) AND ((l.after ->> told.field) IS NOT NULL))
            ELSE ((l.before -> told.field) <> (l.after -> told.field))
        END AND (NOT ((told.field = 'assignee_id'::text) AND ((l.before ->> 'assignee_id'::text) IS NOT NULL) AND ((l.after ->> 'assignee_id'::text) IS NOT NULL) AND (EXISTS ( SELECT
           FROM audit_log twin
          WHERE ((twin.change_set_id = l.change_set_id) AND (twin.entity = 'people'::text) AND ((twin.before IS NULL) OR (twin.after IS NULL))))))))
UNION ALL
 SELECT told.incident_id,
    splits.at,
    splits.entry,
    'alerts'::text AS field,
    splits.actor,
    (splits.actor || told.text) AS text
   FROM ( SELECT m.from_incident,
            m.to_incident,
            s.at,
            l.id AS entry,
            s.actor,
            count(m.alert_id) AS moved
           FROM ((incident_moves m
             JOIN change_sets s ON ((s.id = m.change_set_id)))
             JOIN audit_log l ON ((((l.change_set_id = s.id) AND (l.entity = 'incidents'::text) AND (l.entity_id = m.to_incident)) AND (l.before IS NULL))))
          WHERE ((s.operation <> 'undo'::text) AND (NOT (EXISTS ( SELECT
                   FROM undone u
                  WHERE (u.change_set_id = s.id)))))
          GROUP BY m.from_incident, m.to_incident, s.at, l.id, s.actor) splits,
    LATERAL ( VALUES (splits.from_incident,format(' split %s of its alerts off, as incident %s.'::text, splits.moved, splits.to_incident)), (splits.to_incident,format(' split it from incident %s.'::text, splits.from_incident))) told(incident_id, text);

CREATE VIEW incident_timeline AS
 SELECT incidents.id AS incident_id,
    incidents.opened_at AS at,
    1 AS step,
    'opened'::text AS type,
    'The incident was opened.'::text AS text
   FROM incidents
UNION ALL
 SELECT alerts.incident_id,
        CASE alerts.joined_by
            WHEN 'flap'::text THEN alerts.received_at
            ELSE alerts.starts_at
        END AS at,
    0 AS step,
    'alert'::text AS type,
    concat((alerts.node_name || ': '::text), alerts.summary, ((' ('::text || alerts.note) || ')'::text),
        CASE
            WHEN (alerts.joined_by <> ALL (ARRAY['first'::text, 'node'::text, 'no_node'::text, 'monitoring'::text])) THEN ((' ('::text || alerts.joined_because) || ')'::text)
            ELSE NULL::text
        END) AS text
   FROM alerts
UNION ALL
 SELECT alerts.incident_id,
    alerts.ends_at AS at,
    4 AS step,
    'cleared'::text AS type,
    concat('Cleared. ', (alerts.node_name || ': '::text), alerts.summary) AS text
   FROM alerts
  WHERE (alerts.ends_at IS NOT NULL)
UNION ALL
 SELECT incident_investigations.incident_id,
    incident_investigations.started_at AS at,
    2 AS step,
    'investigation'::text AS type,
    'An investigation began.'::text AS text
   FROM incident_investigations
UNION ALL
 SELECT alerts.incident_id,
    alerts.passed_over_at AS at,
    2 AS step,
    'investigation'::text AS type,
    alerts.passed_over AS text
   FROM alerts
  WHERE (alerts.passed_over IS NOT NULL)
UNION ALL
 SELECT incident_investigations.incident_id,
    incident_investigations.finished_at AS at,
    3 AS step,
    'finding'::text AS type,
    incident_investigations.summary AS text
   FROM incident_investigations
  WHERE (incident_investigations.finished_at IS NOT NULL)
UNION ALL
 SELECT incident_edits.incident_id,
    incident_edits.at,
    5 AS step,
    'edit'::text AS type,
    incident_edits.text
   FROM incident_edits;

CREATE VIEW label_mark AS
 SELECT "left"(md5((EXTRACT(epoch FROM applied_at))::text), 8) AS mark
   FROM assetpilot_migrations
  WHERE (version = 1);

CREATE VIEW long_exports AS
 SELECT job_id,
    type,
    caller_id,
    caller_name,
    caller_role,
    face,
    request,
    fingerprint
   FROM long_requests
  WHERE (type = 'export'::text)
  WITH CASCADED CHECK OPTION;

CREATE VIEW personal_events AS
 SELECT DISTINCT unnest(events) AS event
   FROM channels
  WHERE ((address = 'borrower'::text) AND (off_since IS NULL));

CREATE VIEW schedulable_channels AS
 SELECT name
   FROM channels
  WHERE (address <> 'borrower'::text);

CREATE VIEW syncs AS
 SELECT id,
    ((payload ->> 'source_id'::text))::integer AS source_id,
    ((payload ->> 'dry_run'::text))::boolean AS dry_run,
    (key IS NOT NULL) AS is_scheduled,
    "position",
    status,
    due_at,
    state,
    result,
    error,
    finished_at
   FROM queue
  WHERE (type = 'sync'::text);

CREATE VIEW text_columns AS
 SELECT (c.oid)::regclass AS table_name,
    (pg_attribute.attname)::text AS column_name,
    format_type(pg_attribute.atttypid, pg_attribute.atttypmod) AS column_type,
    (base.typname = ANY (ARRAY['json'::name, 'jsonb'::name])) AS is_json
   FROM ((((pg_class c
     JOIN pg_attribute ON ((pg_attribute.attrelid = c.oid)))
     JOIN pg_type own ON ((own.oid = pg_attribute.atttypid)))
     JOIN pg_type base ON ((base.oid = COALESCE(NULLIF(own.typbasetype, (0)::oid), own.oid))))
     LEFT JOIN pg_type element ON ((element.oid = base.typelem)))
  WHERE ((c.relkind = 'r'::"char") AND (c.relpersistence <> 't'::"char") AND (pg_attribute.attnum > 0) AND (NOT pg_attribute.attisdropped) AND (pg_attribute.attgenerated = ''::"char") AND (c.relnamespace <> ALL (ARRAY[('pg_catalog'::regnamespace)::oid, ('information_schema'::regnamespace)::oid])) AND pg_has_role(( SELECT pg_class.relowner
           FROM pg_class
          WHERE (pg_class.oid = ('audit_log'::regclass)::oid)), c.relowner, 'USAGE'::text) AND (c.relname <> ALL (ARRAY['assetpilot_migrations'::name, 'secret_shapes'::name])) AND ((base.typcategory = 'S'::"char") OR (base.typname = ANY (ARRAY['json'::name, 'jsonb'::name])) OR (element.typcategory = 'S'::"char")));

REVOKE ALL ON FUNCTION erase_custom_fields(updated regclass, keys jsonb, OUT records bigint, OUT entries bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION erasure_read(wanted regclass, words text[], runs uuid[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION erasure_resample(updated regclass) FROM PUBLIC;

REVOKE ALL ON FUNCTION erasure_write(updated regclass, changes jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION request_investigation(incident integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION request_sync(source integer, caller_id text, caller_name text, face text, options jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION secrets_quoted(quoting text, fields jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION send_notice(event text, at timestamp with time zone, data json, is_personal boolean) FROM PUBLIC;

REVOKE ALL ON FUNCTION update_unaudited(updated regclass, statement text, argument jsonb) FROM PUBLIC;
