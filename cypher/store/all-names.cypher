// Every name, for suggestions after a target was not found.
MATCH (node:Asset|Dataset|Exposure|Pipeline)
RETURN node.name AS name, collect(node.id)[..5] AS ids
