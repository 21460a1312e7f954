// The assets that declare or remove a tag, given in lower case.
MATCH (asset:Asset)
WHERE any(tag IN coalesce(asset.declaredTags, []) + coalesce(asset.removeTags, []) WHERE toLower(tag) = $tag)
RETURN asset.id AS id
