// Those of these namespaces that hold a pipeline, or a URN that some pipeline waits for.
UNWIND $namespaces AS namespace
WITH namespace WHERE EXISTS { MATCH (n:Asset) WHERE n.id STARTS WITH namespace }
  OR EXISTS { MATCH (n:Exposure) WHERE n.id STARTS WITH namespace }
RETURN namespace
