-- The three joins, each with its plan. star_schema.hql makes the tables.

SELECT '== A map join: the small table is broadcast to the scan of the large one';
CREATE VIEW IF NOT EXISTS sales_in_cities AS
SELECT sale_id, city, amount FROM sales JOIN stores ON sales.store_id = stores.store_id;
EXPLAIN SELECT * FROM sales_in_cities ORDER BY amount DESC, sale_id LIMIT 5;
SELECT * FROM sales_in_cities ORDER BY amount DESC, sale_id LIMIT 5;

SELECT '== A bucket map join: both tables are bucketed on the key, so task i feeds task i';
CREATE VIEW IF NOT EXISTS revenue_by_segment AS
SELECT segment, sum(amount) AS revenue
FROM sales JOIN customers ON sales.customer_id = customers.customer_id GROUP BY segment;
EXPLAIN SELECT * FROM revenue_by_segment ORDER BY revenue DESC;
SELECT * FROM revenue_by_segment ORDER BY revenue DESC;

SELECT '== A shuffle join: neither side is small enough to broadcast, so both are scattered by the key';
-- The limit is half of the memory by default, which tables of this size would never reach.
SET hive.auto.convert.join.noconditionaltask.size=100K;
CREATE VIEW IF NOT EXISTS refunds_by_reason AS
SELECT reason, sum(amount) AS refunds FROM sales JOIN returns ON sales.sale_id = returns.sale_id GROUP BY reason;
EXPLAIN SELECT * FROM refunds_by_reason ORDER BY refunds DESC;
SELECT * FROM refunds_by_reason ORDER BY refunds DESC;
