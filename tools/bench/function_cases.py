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


_PATHS = ["$.id", "$.user.name", "$.user.age", "$.tags[1]"]

_LATEST_ROWS = """
    SELECT count(*), sum(price), max(line)
    FROM (SELECT *, row_number() OVER (PARTITION BY n ORDER BY seconds DESC, id) AS place FROM t) s
    WHERE place = 1"""

CASES = [
    number("arithmetic", "(id + n) * 3 - k % 7"),
    number("decimal arithmetic", "price * 3 + price"),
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
    Case(
        "split with explode",
        "SELECT count(*), sum(length(w)) FROM t LATERAL VIEW explode(split(line, ' ')) e AS w",
        "SELECT count(*), sum(length(w)) FROM (SELECT unnest(string_split(line, ' ')) AS w FROM t)",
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
    value("floor_hour", "floor_hour(ts)", "date_trunc('hour', ts)"),
    value(
        "from_utc_timestamp",
        "from_utc_timestamp(ts, 'Europe/Paris')",
        "timezone('Europe/Paris', timezone('UTC', ts))",
    ),
    text("md5", "md5(line)"),
    text("sha2", "sha2(line, 256)", "sha256(line)"),
    text("hex", "hex(line)"),
    text("base64", "base64(encode(line, 'UTF-8'))", "base64(encode(line))"),
    condition("array_contains", "array_contains(numbers, 3)"),
    number("array, subscript", "array(n, k, 5)[k % 3]", "[n, k, 5][1 + k % 3]"),
    number("sort_array", "sort_array(numbers)[3]", "list_sort(numbers)[4]"),
    number("array_distinct", "size(array_distinct(numbers))", "len(list_distinct(numbers))"),
    number("array_max", "array_max(numbers)", "list_max(numbers)"),
    text("array_join", "array_join(numbers, ',')", "array_to_string(numbers, ',')"),
    number("map, subscript", "map('a', n, 'b', k)['b']", "map(['a', 'b'], [n, k])['b']"),
    text(
        "str_to_map",
        "str_to_map(pairs)['b']",
        "map_from_entries([(split_part(p, ':', 1), split_part(p, ':', 2)) FOR p IN split(pairs, ',')])['b']",
    ),
    number("row_number", "row_number() OVER (PARTITION BY k ORDER BY id)"),
    number("rank, no partitions", "rank() OVER (ORDER BY seconds)"),
    number(
        "ntile, cume_dist",
        "ntile(4) OVER (PARTITION BY n ORDER BY id) + cume_dist() OVER (PARTITION BY n ORDER BY id)",
    ),
    text("lag", "lag(digits) OVER (PARTITION BY k ORDER BY id)"),
    number("first_value", "first_value(k) OVER (PARTITION BY n ORDER BY id)"),
    number("sum of a partition", "sum(price) OVER (PARTITION BY n)"),
    number("running sum", "sum(price) OVER (PARTITION BY k ORDER BY d)"),
    number("moving avg", "avg(x) OVER (PARTITION BY k ORDER BY id ROWS 9 PRECEDING)"),
    number("max over a range", "max(n) OVER (PARTITION BY k ORDER BY seconds RANGE 86400 PRECEDING)"),
    number("running variance", "var_pop(x) OVER (PARTITION BY k ORDER BY id)"),
    number("count distinct, window", "count(DISTINCT word) OVER (PARTITION BY n)"),
    Case("row_number deduplication", _LATEST_ROWS, _LATEST_ROWS, must_win=True),
]
