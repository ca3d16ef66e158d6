"""The rows and the queries of the functions' benchmark. A case is one more line in CASES."""

from dataclasses import dataclass

# DuckDB makes the rows. Nearly all values differ, so that no engine can work on a file's dictionary instead.
ROWS = """
    WITH drawn AS (SELECT i, (hash(i) >> 1)::BIGINT AS h FROM range({rows}) r(i)),
    named AS (
      SELECT *, ['red', 'Green', 'blue', 'amber', 'Violet', 'grey', 'teal'][1 + h % 7] AS word,
             1500000000 + h % 300000000 AS seconds
      FROM drawn)
    SELECT
      i AS id, (h % 1000000)::INT AS n, (h % 1000)::INT AS k, (1 + h % 100000007) / 1000.0::DOUBLE AS x,
      ((h % 100000007) / 100)::DECIMAL(12, 2) AS price, word, seconds,
      make_timestamp(seconds * 1000000) AS ts,
      DATE '1900-01-01' + (h % 70000)::INT AS d, strftime(ts, '%Y-%m-%d %H:%M:%S') AS time_text,
      strftime(ts, '%d/%b/%Y:%H:%M:%S') AS log_time, (h % 100000007)::VARCHAR AS digits,
      concat(word, ' item ', n, ' of lot ', h % 9973, ' sold') AS line,
      concat('a:', n, ',b:', word, ',c:', k) AS pairs,
      concat('https://shop', k, '.example.com/', word, '/', n, '?id=', i, '&q=caf%C3%A9%20', word) AS url,
      concat('{{"id":', i, ',"user":{{"name":"', word, n, '","age":', k % 90, '}},"tags":["a","', word,
             '"],"price":', price, ',"ok":true}}') AS doc,
      [n % 10, k, n, k % 10, 7]::INT[] AS numbers
    FROM named"""


@dataclass(frozen=True)
class Case:
    """Two queries of the table t that give the same rows."""

    name: str
    jaldi: str
    duckdb: str
    # If not, jaldi may take up to 1.5 times as long.
    must_win: bool = False


def _summed_up(summary: str, name: str, jaldi: str, duckdb: str | None, must_win: bool) -> Case:
    ours, theirs = (
        f"SELECT {summary} FROM (SELECT {value} AS v FROM t) s" for value in (jaldi, duckdb or jaldi)
    )
    return Case(name, ours, theirs, must_win)


def text(name: str, jaldi: str, duckdb: str | None = None, *, must_win: bool = False) -> Case:
    return _summed_up("max(v), sum(length(v))", name, jaldi, duckdb, must_win)


def number(name: str, jaldi: str, duckdb: str | None = None, *, must_win: bool = False) -> Case:
    return _summed_up("sum(v)", name, jaldi, duckdb, must_win)


def value(name: str, jaldi: str, duckdb: str | None = None) -> Case:
    return _summed_up("min(v), max(v)", name, jaldi, duckdb, must_win=False)


def condition(name: str, jaldi: str, duckdb: str | None = None) -> Case:
    return Case(
        name, f"SELECT count(*) FROM t WHERE {jaldi}", f"SELECT count(*) FROM t WHERE {duckdb or jaldi}"
    )


def grouped(name: str, key: str, jaldi: str, duckdb: str | None = None, *, must_win: bool = False) -> Case:
    ours, theirs = (
        f"SELECT count(v), round(avg(v), 4) FROM (SELECT {measure} AS v FROM t GROUP BY {key}) s"
        for measure in (jaldi, duckdb or jaldi)
    )
    return Case(name, ours, theirs, must_win)


def whole(name: str, jaldi: str, duckdb: str | None = None) -> Case:
    return Case(name, f"SELECT {jaldi} FROM t", f"SELECT {duckdb or jaldi} FROM t")


def lateral(name: str, summary: str, call: str, duckdb: str, *, must_win: bool = False) -> Case:
    """`call` ends in the names of its columns, and `duckdb` selects the same columns."""
    return Case(
        name,
        f"SELECT {summary} FROM t LATERAL VIEW {call}",
        f"SELECT {summary} FROM (SELECT {duckdb} FROM t)",
        must_win,
    )


_PATHS = ["$.id", "$.user.name", "$.user.age", "$.tags[1]"]

_LATEST_ROWS = """
    SELECT count(*), sum(price), max(line)
    FROM (SELECT *, row_number() OVER (PARTITION BY n ORDER BY seconds DESC, id) AS place FROM t) s
    WHERE place = 1"""

CASES = [
    number("arithmetic", "(id + n) * 3 - k % 7"),
    number("decimal arithmetic", "price * 3 + price"),
    number("decimal division", "CAST(price / (k + 1) AS BIGINT)", "floor(price / (k + 1))::BIGINT"),
    number("decimal rounding", "round(price, 1) + ceil(price)"),
    number("pmod, div", "pmod(id, k + 1) + id DIV (k + 1)", "id % (k + 1) + id // (k + 1)"),
    number("bits", "shiftright(id, 3) & n", "(id >> 3) & n"),
    value("round, floor", "round(x, 1) + floor(x)"),
    value("ln, sqrt, pow", "ln(x) + sqrt(x) + pow(x, 0.3)"),
    value("sin, atan", "sin(x) + atan(x)"),
    number("greatest, abs", "greatest(n, k, abs(id - n))"),
    number(
        "case, coalesce", "CASE WHEN k < 300 THEN n WHEN k < 600 THEN coalesce(nullif(k, 400), 0) ELSE id END"
    ),
    condition("in", "n IN (1, 50, 700, 1234, 5678, 90000, 123456, 234567, 345678, 456789)"),
    number("cast to a number", "CAST(digits AS BIGINT)"),
    text("cast to text", "CAST(seconds AS STRING)"),
    value("cast to a time", "CAST(time_text AS TIMESTAMP)"),
    text("cast of a time", "CAST(ts AS STRING)"),
    value("cast to a decimal", "CAST(x AS DECIMAL(12, 3))"),
    text("cast of a double", "CAST(x + 1 AS STRING)"),
    text("cast of a decimal", "CAST(price AS STRING)"),
    value("cast of text to a double", "CAST(digits AS DOUBLE) / 1000"),
    value("cast of text to a date", "to_date(time_text)", "CAST(time_text AS DATE)"),
    number(
        "find_in_set",
        "find_in_set(word, concat(pairs, ',red'))",
        "coalesce(list_position(string_split(concat(pairs, ',red'), ','), word), 0)",
    ),
    text("split, subscript", "split(url, '[/?]')[3]", "string_split_regex(url, '[/?]')[4]"),
    text("repeat, chr", "repeat(chr(65 + n % 26), k % 20)"),
    text("concat", "concat(word, '-', digits)"),
    text("concat_ws", "concat_ws('|', word, digits, line)"),
    text("substr", "substr(line, 5, 14)"),
    text("upper", "upper(line)"),
    text("trim", "trim(line)"),
    text("lpad", "lpad(digits, 12, '0')"),
    number("instr", "instr(line, 'lot')"),
    text("replace", "replace(line, ' of ', '/')"),
    text("reverse", "reverse(line)"),
    text("translate", "translate(line, 'aeo', '430')"),
    text("substring_index", "substring_index(line, ' ', 1)", "split_part(line, ' ', 1)"),
    number("levenshtein", "levenshtein(digits, word)"),
    text("printf", "printf('%s-%05d', word, n)"),
    text("format_number", "format_number(seconds, 0)", "format('{:,}', seconds)"),
    condition("like", "line LIKE '%item 1%lot 2%'"),
    condition("rlike", "line RLIKE '[0-9]{6} of lot 1'", "regexp_matches(line, '[0-9]{6} of lot 1')"),
    text("regexp_extract", "regexp_extract(url, 'id=([0-9]+)', 1)"),
    text(
        "regexp_replace",
        "regexp_replace(line, '[0-9]+', '#')",
        "regexp_replace(line, '[0-9]+', '#', 'g')",
        must_win=True,
    ),
    text(
        "regexp_replace, literal",
        "regexp_replace(time_text, '-', '')",
        "regexp_replace(time_text, '-', '', 'g')",
        must_win=True,
    ),
    text(
        "get_json_object",
        "get_json_object(doc, '$.user.name')",
        "json_extract_string(doc, '$.user.name')",
        must_win=True,
    ),
    text(
        "get_json_object, 4 paths",
        "concat(" + ", ".join(f"get_json_object(doc, '{path}')" for path in _PATHS) + ")",
        f"array_to_string(json_extract_string(doc, {_PATHS}), '')",
        must_win=True,
    ),
    number(
        "json_read",
        "json_read(get_json_object(doc, '$.user'), 'struct<name:string,age:int>').age",
        'from_json(json_extract(doc, \'$.user\'), \'{"name":"VARCHAR","age":"INT"}\').age',
    ),
    text("parse_url", "parse_url(url, 'HOST')", "split_part(url, '/', 3)"),
    text("URL decoding", "reflect('java.net.URLDecoder', 'decode', url, 'UTF-8')", "url_decode(url)"),
    text(
        "from_unixtime",
        "from_unixtime(seconds)",
        "strftime(make_timestamp(seconds * 1000000), '%Y-%m-%d %H:%M:%S')",
        must_win=True,
    ),
    text(
        "from_unixtime, pattern",
        "from_unixtime(seconds, 'yyyyMMdd')",
        "strftime(make_timestamp(seconds * 1000000), '%Y%m%d')",
        must_win=True,
    ),
    number(
        "unix_timestamp",
        "unix_timestamp(time_text)",
        "epoch(CAST(time_text AS TIMESTAMP))::BIGINT",
        must_win=True,
    ),
    number(
        "unix_timestamp, pattern",
        "unix_timestamp(log_time, 'dd/MMM/yyyy:HH:mm:ss')",
        "epoch(strptime(log_time, '%d/%b/%Y:%H:%M:%S'))::BIGINT",
        must_win=True,
    ),
    text("date_format", "date_format(ts, 'EEE dd MMM HH:mm')", "strftime(ts, '%a %d %b %H:%M')"),
    number("parts of a time", "year(ts) + month(ts) + hour(ts) + weekofyear(ts)"),
    number(
        "date_add, datediff", "datediff(date_add(d, k), DATE '2000-01-01')", "(d + k) - DATE '2000-01-01'"
    ),
    value("last_day", "last_day(to_date(ts))", "last_day(ts)::VARCHAR"),
    value("trunc", "trunc(ts, 'MM')", "date_trunc('month', ts)::DATE::VARCHAR"),
    value("floor_hour", "floor_hour(ts)", "date_trunc('hour', ts)"),
    value(
        "from_utc_timestamp",
        "from_utc_timestamp(ts, 'Europe/Paris')",
        "timezone('Europe/Paris', timezone('UTC', ts))",
    ),
    number(
        "months_between",
        "floor(months_between(ts, DATE '2010-01-01'))",
        "date_diff('month', DATE '2010-01-01', ts)",
    ),
    value(
        "add_months",
        "add_months(trunc(d, 'MM'), k)",
        "(date_trunc('month', d) + to_months(k))::DATE::VARCHAR",
    ),
    value("intervals", "ts + INTERVAL '3' DAY - INTERVAL '1' MONTH"),
    text("cast with FORMAT", "CAST(ts AS STRING FORMAT 'DD.MM.YYYY HH24')", "strftime(ts, '%d.%m.%Y %H')"),
    text("mask", "mask(digits)", "regexp_replace(digits, '[0-9]', 'n', 'g')"),
    text("conv, bin", "concat(conv(digits, 10, 16), bin(n))", "concat(hex(digits::BIGINT), bin(n))"),
    whole("hash", "round(avg(hash(id, line) & 1), 2)"),
    whole("rand", "round(avg(rand()), 2)", "round(avg(random()), 2)"),
    text("md5", "md5(line)"),
    text("sha2", "sha2(line, 256)", "sha256(line)"),
    text("encode, decode", "decode(encode(line, 'UTF-8'), 'UTF-8')", "decode(encode(line))"),
    text("sha1", "sha1(line)"),
    number(
        "unhex, unbase64",
        "length(unhex(hex(digits))) + length(unbase64(base64(encode(digits, 'UTF-8'))))",
        "octet_length(unhex(hex(digits))) + octet_length(from_base64(base64(encode(digits))))",
    ),
    text("hex", "hex(line)"),
    text("base64", "base64(encode(line, 'UTF-8'))", "base64(encode(line))"),
    condition("array_contains", "array_contains(numbers, 3)"),
    number("array, subscript", "array(n, k, 5)[k % 3]", "[n, k, 5][1 + k % 3]"),
    number("sort_array", "sort_array(numbers)[3]", "list_sort(numbers)[4]"),
    number("array_distinct", "size(array_distinct(numbers))", "len(list_distinct(numbers))"),
    number(
        "array_intersect",
        "size(array_intersect(numbers, array(k, 1)))",
        "len(list_intersect(numbers, [k, 1]))",
    ),
    number("array_slice", "array_slice(numbers, 1, 3)[1]", "list_slice(numbers, 2, 4)[2]"),
    number("map_keys", "map_keys(map(n, k, -1, 0))[0]", "map_keys(map([n, -1], [k, 0]))[1]"),
    number(
        "array_append, array_position",
        "array_position(array_append(numbers, 3), 3)",
        "list_position(list_append(numbers, 3), 3)",
    ),
    number("array_max", "array_max(numbers)", "list_max(numbers)"),
    text("array_join", "array_join(numbers, ',')", "array_to_string(numbers, ',')"),
    number("map, subscript", "map('a', n, 'b', k)['b']", "map(['a', 'b'], [n, k])['b']"),
    text(
        "str_to_map",
        "str_to_map(pairs)['b']",
        "map_from_entries([(split_part(p, ':', 1), split_part(p, ':', 2)) FOR p IN split(pairs, ',')])['b']",
    ),
    number("struct, field", "named_struct('a', n, 'b', k).a + k", "{'a': n, 'b': k}.a + k"),
    lateral(
        "split with explode",
        "count(*), sum(length(w))",
        "explode(split(line, ' ')) e AS w",
        "unnest(string_split(line, ' ')) AS w",
        must_win=True,
    ),
    lateral(
        "posexplode",
        "sum(p * v)",
        "posexplode(numbers) e AS p, v",
        "generate_subscripts(numbers, 1) - 1 AS p, unnest(numbers) AS v",
    ),
    lateral(
        "inline",
        "sum(a * b)",
        "inline(array(struct(n, k), struct(k, 1))) e AS a, b",
        "unnest([{'a': n, 'b': k}, {'a': k, 'b': 1}], recursive := true)",
    ),
    lateral(
        "stack",
        "max(a), sum(b)",
        "stack(2, word, n, digits, k) e AS a, b",
        "unnest([word, digits]) AS a, unnest([n, k]) AS b",
    ),
    lateral(
        "replicate_rows",
        "sum(v)",
        "replicate_rows(id % 4, n) e AS copies, v",
        "n AS v, unnest(range(id % 4))",
    ),
    lateral(
        "json_tuple",
        "max(a), max(b), max(c)",
        "json_tuple(doc, 'id', 'user', 'ok') e AS a, b, c",
        "json_extract_string(doc, ['id', 'user', 'ok']) AS j, j[1] AS a, j[2] AS b, j[3] AS c",
    ),
    lateral(
        "parse_url_tuple",
        "max(a), max(b)",
        "parse_url_tuple(url, 'HOST', 'QUERY') e AS a, b",
        "split_part(url, '/', 3) AS a, split_part(url, '?', 2) AS b",
    ),
    grouped("count, sum, avg", "k", "count(*) + sum(n) + avg(x)"),
    grouped("min, max", "n", "length(min(line)) + max(x)"),
    grouped("count distinct", "k", "count(DISTINCT n)"),
    grouped("stddev", "k", "stddev_samp(x)"),
    grouped("corr, covar", "k", "corr(x, n) + covar_pop(x, k)"),
    grouped("regr", "k", "regr_slope(x, n) + regr_avgx(x, n) + regr_count(x, n)"),
    whole("percentile", "percentile(seconds, 0.5)", "quantile_cont(seconds, 0.5)"),
    grouped(
        "percentile, groups", "k", "percentile(n, array(0.1, 0.9))[1]", "quantile_cont(n, [0.1, 0.9])[2]"
    ),
    grouped("percentile_cont", "n", "percentile_cont(0.5) WITHIN GROUP (ORDER BY x)"),
    whole(
        "percentile_approx",
        "round(percentile_approx(x, 0.5) / 5000)",
        "round(approx_quantile(x, 0.5) / 5000)",
    ),
    grouped(
        "percentile_approx, groups",
        "k",
        "round(percentile_approx(x, 0.5, 100) / 50000)",
        "round(approx_quantile(x, 0.5) / 50000)",
    ),
    grouped(
        "histogram_numeric", "word", "size(histogram_numeric(k % 50, 50))", "cardinality(histogram(k % 50))"
    ),
    whole("approx_distinct", "round(log10(approx_distinct(n)))", "round(log10(approx_count_distinct(n)))"),
    grouped("rank within group", "k", "rank(500) WITHIN GROUP (ORDER BY x)", "1 + count(*) FILTER (x < 500)"),
    Case(
        "ngrams",
        "SELECT CAST(ngrams(split(line, ' '), 1, 3)[0].estfrequency AS BIGINT) FROM t",
        "SELECT max(c) FROM (SELECT count(*) AS c "
        "FROM (SELECT unnest(string_split(line, ' ')) AS w FROM t) GROUP BY w)",
    ),
    grouped("collect_list", "n", "size(collect_list(digits))", "len(list(digits))"),
    grouped("collect_set", "n", "size(collect_set(word))", "len(list(DISTINCT word))", must_win=True),
    grouped(
        "collect_set, large", "k", "size(collect_set(digits))", "len(list(DISTINCT digits))", must_win=True
    ),
    number("row_number", "row_number() OVER (PARTITION BY k ORDER BY id)"),
    number("rank, no partitions", "rank() OVER (ORDER BY seconds)"),
    number(
        "ntile, cume_dist",
        "ntile(4) OVER (PARTITION BY n ORDER BY id) + cume_dist() OVER (PARTITION BY n ORDER BY id)",
    ),
    text("lag", "lag(digits) OVER (PARTITION BY k ORDER BY id)"),
    number(
        "lead, last_value",
        "lead(k) OVER (PARTITION BY n ORDER BY id) + last_value(k) OVER (PARTITION BY n ORDER BY id)",
    ),
    number(
        "dense_rank, percent_rank",
        "dense_rank() OVER (PARTITION BY k ORDER BY d) + percent_rank() OVER (PARTITION BY k ORDER BY d)",
    ),
    number(
        "moving collect_list",
        "size(collect_list(n) OVER (PARTITION BY k ORDER BY id ROWS 3 PRECEDING))",
        "len(list(n) OVER (PARTITION BY k ORDER BY id ROWS 3 PRECEDING))",
    ),
    number("first_value", "first_value(k) OVER (PARTITION BY n ORDER BY id)"),
    number("sum of a partition", "sum(price) OVER (PARTITION BY n)"),
    number("running sum", "sum(price) OVER (PARTITION BY k ORDER BY d)"),
    number("moving avg", "avg(x) OVER (PARTITION BY k ORDER BY id ROWS 9 PRECEDING)"),
    number("max over a range", "max(n) OVER (PARTITION BY k ORDER BY seconds RANGE 86400 PRECEDING)"),
    number("running variance", "var_pop(x) OVER (PARTITION BY k ORDER BY id)"),
    number(
        "percentile of a partition",
        "percentile(k + id, 0.5) OVER (PARTITION BY n)",
        "median(k + id) OVER (PARTITION BY n)",
    ),
    number(
        "moving percentile",
        "percentile(n, 0.5) OVER (PARTITION BY k ORDER BY id ROWS 8 PRECEDING)",
        "median(n) OVER (PARTITION BY k ORDER BY id ROWS 8 PRECEDING)",
    ),
    number("count distinct, window", "count(DISTINCT word) OVER (PARTITION BY n)"),
    Case("row_number deduplication", _LATEST_ROWS, _LATEST_ROWS, must_win=True),
]
