// Takes the writers' lock, which is the write lock of this one node, and only then reads the store's state.
MERGE (store:TeckelStore {id: 'store'})
ON CREATE SET store += $initial
SET store.locked = true
REMOVE store.locked
RETURN properties(store) AS state
