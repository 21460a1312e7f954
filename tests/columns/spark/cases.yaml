# A case is a query, or a step. A step with `then` is `s`, and the step that follows it is judged.
# `superset` says why the tracer finds more than Spark does. Its values are the rows of a table in docs/columns.md.
tables:
  people:
    {id: int, name: string, Email: string, age: int, city: string, born: date, tags: array<string>,
     address: "struct<zip: string, geo: struct<lat: double, lon: double>>", props: "map<string, string>", body: string}
  orders:
    {oid: int, id: int, amount: double, tax: double, status: string, placed: timestamp, unit: string,
     items: "array<struct<sku: string, qty: int>>"}
  rates: {city: string, rate: double, since: timestamp}
  address: {zip: string, town: string}
  u1: {k: string, x: string, y: string}
  u2: {y: string, k: string, x: string}
  u3: {x: string, y: string, z: string}
  odd: {unit price: double, order: int, a.b: int}

cases:
# Steps that choose, order or spread rows.
- where: {from: orders, filter: "status == 'paid' AND amount > tax"}
- where: {from: people, filter: "address.geo.lat > 1 OR exists(tags, t -> t = city) OR props['k'] IS NULL"}
- where: {from: orders, filter: "status RLIKE '^p' AND oid NOT IN (1, id) AND tax <=> NULL"}
- where: {from: orders, filter: amount > (SELECT avg(tax) FROM orders)}
- split: {from: u1, condition: x LIKE y, pass: t, fail: u}
- assertion: {from: rates, checks: [{rule: rate BETWEEN 0 AND 1}, {rule: city IS NOT NULL}]}
- orderBy: {from: rates, columns: [{column: since}, {column: CITY}]}
- distinct: {from: u1}
- distinct: {from: u1, columns: [y]}
- dropNa: {from: rates}
- dropNa: {from: rates, columns: [rate]}
- repartition: {from: u1, columns: [k]}
- hint: {from: u1, hints: [{name: broadcast}]}
- hint: {from: u1, hints: [{name: rebalance, parameters: [x]}]}
- limit: {from: u1}
- offset: {from: u2}
- sample: {from: u3}
- coalesce: {from: rates}

# Steps that choose, add or change columns.
- select: {from: people, columns: [email, ID, name as who]}
- select: {from: people, columns: ["*", upper(name) as loud]}
- select: {from: people, columns: [address.zip, address.geo.lat as lat, "tags[age] as tag", "props[city] as p"]}
- select: {from: people, columns: [upper(name), age + 1, "concat(name, ' ', city)", cast(age as string), "1"]}
- select: {from: people, columns: ["sha2(concat(email, name), 256) as h", "name || city as both"]}
- select: {from: people, columns: [id, explode(tags) as tag]}
- select: {from: people, columns: ["posexplode(tags) as (place, tag)"]}
- select: {from: people, columns: ["transform(tags, name -> concat(name, city)) as x"]}
- select: {from: people, columns: ["aggregate(tags, name, (acc, T) -> acc || t || email) as x"]}
- select: {from: people, columns: ["named_struct('age', name, 'n', id) as x", "struct(city as c, born) as y"]}
- select: {from: people, columns: ["if(age > 1, name, city) as x", "nvl2(born, email, 'none') as y"]}
- select: {from: people, columns: ["case city when name then email else body end as x"]}
- select: {from: people, columns: ["nullif(name, city) as x", "coalesce(email, body) as y"]}
- select: {from: orders, columns: ["date_trunc(unit, placed) as x", "trunc(placed, status) as y"]}
- select: {from: orders, columns: ["timestampadd(HOUR, oid, placed) as x", "date_add(placed, id) as y"]}
- select: {from: orders, columns: ["extract(YEAR FROM placed) as x", "placed + INTERVAL 5 MINUTES as y"]}
- select: {from: orders, columns: ["date_format(placed, unit) as x", "try_cast(status as int) as y", current_date as z]}
- select: {from: orders, columns: ["trim(BOTH unit FROM status) as x", "substring(status FROM id FOR oid) as y"]}
- select: {from: orders, columns: ["items[0].sku as x", "filter(items, i -> i.qty > id) as y"]}
- select: {from: u1, columns: ["hash(*) as h", "to_json(struct(*)) as j"]}
- select: {from: people, columns: ["mask(name, upperChar => 'Q') as x", "get_json_object(body, city) as y"]}
- select: {from: odd, columns: ["`unit price` * `order` as x", "`a.b`"]}
- addColumns: {from: rates, columns: [{name: x, expression: rate * 2}, {name: y, expression: x || city}]}
- addColumns: {from: rates, columns: [{name: RATE, expression: length(city)}, {name: z, expression: rate}]}
- addColumns: {from: rates, columns: [{name: r, expression: rank() OVER (PARTITION BY city ORDER BY since)}]}
- {dropColumns: {from: u1, columns: [X]}, superset: named}
- renameColumns: {from: u1, mappings: {x: y, y: x}}
- castColumns: {from: rates, columns: [{name: rate}]}
- schemaEnforce: {from: u1, columns: [{name: y}, {name: k}, {name: x}]}
- fillNa: {from: u1}
- fillNa: {from: u1, values: {x: none}}
- replace: {from: u1, columns: [y]}
- conditional: {from: u1, outputColumn: c, branches: [{condition: k = 'a', value: x}], otherwise: y}
- conditional: {from: u1, outputColumn: x, branches: [{condition: x > y, value: "'big'"}]}
- window:
    from: rates
    partitionBy: [city]
    orderBy: [{column: since}]
    functions: [{expression: row_number(), alias: n}, {expression: "lag(rate, 1)", alias: before}]
- window: {from: rates, partitionBy: [city], functions: [{expression: avg(rate), alias: rate}]}
- parse: {from: u1, column: x, schema: [{name: p}, {name: q}]}

# Steps that aggregate or reshape.
- group: {from: orders, by: [status], agg: [sum(amount), count(*), count(DISTINCT id), max(tax * 2)]}
- group: {from: orders, by: [id, unit], agg: [sum(amount) / count(oid) as x, collect_set(status) as y]}
- group: {from: orders, by: [id], agg: ["max_by(status, placed) as x", "sum(tax) FILTER (WHERE oid > 1) as y"]}
- group: {from: orders, by: [id], agg: ["percentile(amount, 0.5, oid) as x", "corr(tax, amount) as y"]}
- group: {from: people, by: [address.zip], agg: [count_if(age > 1) as x, any(id > 1) as y]}
- rollup: {from: orders, by: [status, unit], agg: [avg(amount) as x]}
- cube: {from: orders, by: [status, unit], agg: [min(unit) as x, grouping(status) as y]}
  superset: argument
- groupingSets: {from: orders, sets: [[status, unit], [id], []], agg: [sum(tax) as x]}
- pivot: {from: orders, groupBy: [id], pivotColumn: status, values: [a, b], agg: [sum(amount)]}
- pivot: {from: orders, groupBy: [id], pivotColumn: status, values: [a], agg: [sum(amount) as s, max(unit)]}
- unpivot: {from: orders, ids: [oid], values: [amount, tax], variableColumn: k, valueColumn: v}
- describe: {from: orders, columns: [amount, tax]}
- group: {from: orders, by: [id], agg: [sum(amount), avg(tax + 1)]}
  then: {select: {from: s, columns: ["`sum(amount)` as x", "`avg((tax + 1))` as y"]}}

# Steps that combine assets.
- join: {left: people, right: [{name: orders, on: [people.id = orders.id]}]}
- join: {left: u1, right: [{name: rates, type: left, on: [u1.k = rates.city, rates.rate > 1]}]}
- join: {left: u1, right: [{name: address, type: cross}]}
- join: {left: u1, right: [{name: u3, type: left_semi, on: [u1.x = u3.z]}]}
- join: {left: u1, right: [{name: u3, type: left_anti, on: [y]}]}
- join: {left: u1, right: [{name: u3, type: outer, on: [y, x]}]}
- {join: {left: people, right: [{name: rates, on: [city]}]}, superset: equal}
- join:
    left: orders
    right: [{name: people, on: [orders.id = people.id]}, {name: rates, type: left, on: [people.city = rates.city]}]
  then: {select: {from: s, columns: [orders.id, rates.city, rate * amount as x, email]}}
- join: {left: u1, right: [{name: u3, on: [u1.k = u3.z]}]}
  then: {dropColumns: {from: s, columns: [u3.x, u1.y]}}
  superset: named
- join: {left: people, right: [{name: address, on: [people.city = address.town]}]}
  then: {select: {from: s, columns: [address.zip as x, people.address.zip as y]}}
- join: {left: u1, right: [{name: u3, on: [u1.k = u3.z]}]}
  then: {union: {sources: [s, s]}}
- asOfJoin: {left: orders, right: rates, leftAsOf: placed, rightAsOf: since, on: [orders.unit = rates.city]}
- lateralJoin: {left: u1, right: address, on: [u1.k = address.zip]}
- union: {sources: [u1, u2, u3]}
- union: {sources: [u1, u2], byName: "true"}
- union: {sources: [u1, u2, u3], byName: "true", allowMissingColumns: "true"}
- union: {sources: [u1, u3], all: "false"}
- {intersect: {sources: [u1, u2]}, superset: equal}
- except: {left: u1, right: u3}

# Queries.
- SELECT * FROM u1
- SELECT p.name, o.* FROM people p LEFT JOIN orders o ON p.id = o.id WHERE o.amount > 100
- {sql: "SELECT * EXCEPT (x) FROM u1", superset: named}
- SELECT DISTINCT k, upper(x) AS x FROM u1
- SELECT a.name, b.name AS other FROM people a JOIN people b ON a.city = b.city AND a.id < b.id
- SELECT k, z FROM u1, u3 WHERE u1.x = u3.y
- SELECT * FROM u1 FULL JOIN u3 USING (x)
- {sql: SELECT * FROM u1 NATURAL JOIN u3, superset: equal}
- SELECT * FROM u1 LEFT ANTI JOIN u3 ON k = z
- SELECT q.z, r.k FROM u1 p JOIN (u3 q JOIN u2 r ON q.x = r.x) ON p.k = r.y
- WITH a AS (SELECT id, email AS e FROM people), b AS (SELECT id, lower(e) AS f FROM a) SELECT id, f FROM b
- WITH orders AS (SELECT id, name AS status FROM people) SELECT id, status FROM orders
- WITH orders AS (SELECT oid, amount * 2 AS tax FROM orders), u1 AS (SELECT * FROM orders) SELECT oid, tax FROM u1
- WITH c(p, q, r) AS (SELECT * FROM u2) SELECT a.p, b.q, b.r FROM c a JOIN c b ON a.q = b.r
- WITH c AS (SELECT k FROM u1) SELECT * FROM (WITH c AS (SELECT z FROM u3) SELECT * FROM c) d JOIN c ON k = z
- SELECT n + 1 AS m FROM (SELECT length(v) AS n FROM (SELECT x || y AS v FROM u1 WHERE k > '') a) b
- SELECT p, q FROM (SELECT y, k FROM u1) AS d(p, q)
- {sql: "SELECT k FROM (SELECT k, upper(x) AS unused FROM u1)", superset: named}
- SELECT name FROM people WHERE id IN (SELECT id FROM orders WHERE amount > 1)
- SELECT name FROM people p WHERE NOT EXISTS (SELECT 1 FROM orders o WHERE o.id = p.id AND tax > age)
- SELECT name, (SELECT max(amount) FROM orders o WHERE o.id = p.id) AS most FROM people p
- SELECT k FROM u1 WHERE (x, y) IN (SELECT zip, town FROM address)
- SELECT name, total FROM people p, LATERAL (SELECT amount * age AS total FROM orders o WHERE o.id = p.id)
- SELECT k, x FROM u1 UNION ALL SELECT y, k FROM u2 UNION ALL SELECT z, 'none' FROM u3
- SELECT * FROM u1 UNION SELECT * FROM u2
- (SELECT k FROM u1 ORDER BY x LIMIT 1) UNION ALL (SELECT z FROM u3) ORDER BY k
- SELECT k FROM u1 EXCEPT SELECT z FROM u3
- {sql: SELECT k FROM u1 UNION ALL SELECT y FROM u2 INTERSECT SELECT z FROM u3, superset: equal}
- SELECT k FROM u1 UNION ALL (SELECT y FROM u2 EXCEPT ALL SELECT z FROM u3)
- SELECT status, sum(amount) AS total FROM orders GROUP BY 1 HAVING total > 1 ORDER BY 2
- SELECT upper(status) AS s, count(*) AS n FROM orders GROUP BY s HAVING max(tax) > 1
- SELECT id, sum(amount) AS tax FROM orders GROUP BY id HAVING max(tax) > 1
- SELECT year(placed) AS y, unit, avg(tax) AS m FROM orders GROUP BY ALL ORDER BY ALL
- SELECT status, unit, sum(tax) AS m FROM orders GROUP BY ROLLUP (status, unit)
- SELECT status, sum(tax) AS m FROM orders GROUP BY GROUPING SETS ((status, unit), (id), ())
- SELECT status, count(id) AS n FROM orders GROUP BY status, unit WITH CUBE
- SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY amount) AS m FROM orders
- SELECT x AS y, y AS x FROM u1 ORDER BY x
- SELECT k FROM u1 DISTRIBUTE BY x SORT BY y
- SELECT /*+ REPARTITION(3, x) */ k, x FROM u1
- SELECT amount + tax AS gross, gross * oid AS more FROM orders
- SELECT sum(amount) OVER (PARTITION BY id ORDER BY placed ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) AS x FROM orders
- SELECT rank() OVER w AS r, lead(tax) OVER w AS x FROM orders WINDOW w AS (PARTITION BY status ORDER BY placed)
- SELECT first(unit) IGNORE NULLS OVER (ORDER BY oid) AS x FROM orders
- SELECT id, sum(sum(amount)) OVER (ORDER BY id) AS x FROM orders GROUP BY id
- SELECT * FROM (SELECT k, row_number() OVER (PARTITION BY x ORDER BY y) AS n FROM u1) WHERE n = 1
- SELECT id, tag FROM people LATERAL VIEW explode(tags) t AS tag
- SELECT k, e.v FROM people LATERAL VIEW OUTER explode(props) e AS k, v
- SELECT i.sku, part FROM orders LATERAL VIEW explode(items) a AS i LATERAL VIEW explode(split(i.sku, unit)) b AS part
- SELECT p, q FROM people LATERAL VIEW json_tuple(body, 'p', city) j AS p, q
- SELECT sku, qty FROM orders LATERAL VIEW inline(items) i AS sku, qty
- SELECT id, e.tag FROM people, LATERAL explode(tags) AS e(tag)
- SELECT stack(2, k, x, y, k) AS (p, q) FROM u1
- SELECT zip_with(tags, map_keys(props), (id, age) -> concat(id, age, name)) AS x FROM people
- SELECT transform(items, i -> transform(array(oid), j -> j + i.qty + tax)) AS x FROM orders
- SELECT address.zip FROM people
- SELECT address.zip FROM address
- SELECT address.zip AS x, address.geo.lat AS y FROM people JOIN address a ON city = a.town
- SELECT d.pair.p FROM (SELECT struct(x AS p, y AS q) AS pair FROM u1) d
- SELECT * FROM u1 UNPIVOT INCLUDE NULLS (v FOR label IN (x, y))
- SELECT * FROM orders UNPIVOT ((v, w) FOR label IN ((amount, oid) AS p, (tax, id) AS q))
- SELECT * FROM u1 PIVOT (max(k) FOR (x, y) IN (('a', 'b'), ('c', 'd') AS cd))
- {sql: "SELECT u3.*, u1.x AS mine FROM u1 FULL JOIN u3 USING (x)", superset: equal}
- SELECT * FROM (SELECT * FROM u1 a JOIN u3 b ON a.k = b.z) UNION ALL SELECT * FROM u2 CROSS JOIN u3
- SELECT x, count(DISTINCT y, k) AS n, count(*) FILTER (WHERE y > k) AS m FROM u1 GROUP BY x ORDER BY max(k)
- SELECT listagg(x, ',') WITHIN GROUP (ORDER BY x) AS l, mode(y) AS m, some(k > '') AS s FROM u1
- sql: SELECT decode(k, 'a', x, y) AS d, ceil(length(x), 1) AS c, overlay(k PLACING y FROM 1) AS o FROM u1
  superset: argument
- SELECT k::int AS i, x ILIKE ANY ('a', 'b') AS l, y IS DISTINCT FROM k AS d, x COLLATE UTF8_LCASE AS c FROM u1
- FROM u1 SELECT k, y WHERE x > ''
- SELECT k FROM u1 GROUP BY k HAVING count(x) > (SELECT count(z) FROM u3 WHERE u3.y = k)
- SELECT CASE WHEN EXISTS (SELECT 1 FROM u3 WHERE z = k) THEN x END AS c FROM u1
- SELECT * FROM (SELECT id, status, amount FROM orders) PIVOT (sum(amount) FOR status IN ('a', 'b' AS bee))
- SELECT * FROM u1 PIVOT (max(x) AS m, count(x) AS n FOR y IN ('a'))
- SELECT * FROM u1 UNPIVOT (v FOR label IN (x, y AS why))
- SELECT k, n FROM u1 JOIN (VALUES (1, 'a'), (2, 'b')) AS v(n, s) ON s = x
- SELECT id, k FROM range(3) CROSS JOIN u1
- SELECT k FROM u1 TABLESAMPLE (10 PERCENT) LIMIT 3 OFFSET 1
- SELECT `unit price`, odd.`order` + `a.b` AS x FROM odd
- SELECT EMAIL, P.Name FROM PEOPLE p
