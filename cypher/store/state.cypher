// The store's format, revision and environment. A store that was never written has no row.
MATCH (store:TeckelStore {id: 'store'})
RETURN properties(store) AS state
