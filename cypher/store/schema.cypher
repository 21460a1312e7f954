// The constraints and indexes of a store. They are made before the first write.
CREATE CONSTRAINT teckel_asset IF NOT EXISTS FOR (n:Asset) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT teckel_dataset IF NOT EXISTS FOR (n:Dataset) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT teckel_exposure IF NOT EXISTS FOR (n:Exposure) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT teckel_pipeline IF NOT EXISTS FOR (n:Pipeline) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT teckel_column IF NOT EXISTS FOR (n:Column) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT teckel_unknown_columns IF NOT EXISTS FOR (n:UnknownColumns) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT teckel_declaration IF NOT EXISTS FOR (n:TeckelDeclaration) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT teckel_source IF NOT EXISTS FOR (n:TeckelSource) REQUIRE n.id IS UNIQUE;
CREATE INDEX teckel_asset_urn IF NOT EXISTS FOR (n:Asset) ON (n.urn);
CREATE INDEX teckel_asset_name IF NOT EXISTS FOR (n:Asset) ON (n.name);
CREATE INDEX teckel_exposure_name IF NOT EXISTS FOR (n:Exposure) ON (n.name);
CREATE INDEX teckel_pipeline_namespace IF NOT EXISTS FOR (n:Pipeline) ON (n.namespace);
CREATE INDEX teckel_pipeline_source IF NOT EXISTS FOR (n:Pipeline) ON (n.source);
CREATE INDEX teckel_asset_unlocated IF NOT EXISTS FOR (n:Asset) ON (n.unlocated);
CREATE INDEX teckel_declaration_file IF NOT EXISTS FOR (n:TeckelDeclaration) ON (n.file);
CREATE INDEX teckel_entry_node IF NOT EXISTS FOR (n:TeckelEntry) ON (n.node);
CREATE INDEX teckel_change_revision IF NOT EXISTS FOR (n:TeckelChange) ON (n.revision);
CREATE CONSTRAINT teckel_store IF NOT EXISTS FOR (n:TeckelStore) REQUIRE n.id IS UNIQUE;
