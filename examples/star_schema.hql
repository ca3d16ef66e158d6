-- A small shop: 100,000 sales, with their stores, customers and returns.

DROP TABLE IF EXISTS stores;
DROP TABLE IF EXISTS customers;
DROP TABLE IF EXISTS sales;
DROP TABLE IF EXISTS returns;
DROP VIEW IF EXISTS numbers;

CREATE VIEW numbers AS
WITH digits AS (SELECT * FROM (VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) v(d))
SELECT a.d + 10 * b.d + 100 * c.d + 1000 * d.d + 10000 * e.d AS n
FROM digits a, digits b, digits c, digits d, digits e;

CREATE TABLE stores (store_id INT, city STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
INSERT INTO stores VALUES (0, 'Pune'), (1, 'Lisbon'), (2, 'Nairobi'), (3, 'Osaka'), (4, 'Lima');

CREATE TABLE customers (customer_id INT, segment STRING)
CLUSTERED BY (customer_id) INTO 4 BUCKETS STORED AS ORC;
INSERT INTO customers
SELECT n, CASE WHEN n % 10 < 6 THEN 'household' WHEN n % 10 < 9 THEN 'business' ELSE 'school' END
FROM numbers WHERE n < 5000;

CREATE TABLE sales (sale_id INT, store_id INT, customer_id INT, sold DATE, amount DECIMAL(9, 2))
CLUSTERED BY (customer_id) INTO 8 BUCKETS STORED AS PARQUET;
INSERT INTO sales
SELECT n, n % 7 % 5, n * 37 % 5000, date_add(DATE '2025-01-01', n % 365), (n * 31 % 9973 + 100) / 100.0
FROM numbers;

CREATE TABLE returns STORED AS PARQUET AS
SELECT n * 9 AS sale_id, IF(n % 3 = 0, 'damaged', 'wrong size') AS reason FROM numbers WHERE n < 10000;
