// Records a new revision, format or version of the rules.
MATCH (store:TeckelStore {id: 'store'})
SET store += $state
