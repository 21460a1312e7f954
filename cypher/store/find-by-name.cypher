// The assets and exposures with a name, or under a URN that none has in its plain form.
CALL () {
  MATCH (node:Asset|Exposure {name: $name}) RETURN node
  UNION
  MATCH (node:Asset|Exposure) WHERE node.id STARTS WITH $name + '@' RETURN node
}
RETURN node.id AS id
ORDER BY id
