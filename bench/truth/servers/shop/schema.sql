CREATE TABLE products AS
  SELECT id, 'product ' || id AS name, 100 + id % 900 AS cents FROM generate_series(1, 1000) id;
CREATE TABLE reviews AS
  SELECT id, 1 + id % 3000 AS product_id, 1 + id % 5 AS stars, md5(id::text) AS words
  FROM generate_series(1, 15000) id;
CREATE TABLE orders AS
  SELECT id, 1 + id % 2000 AS customer_id FROM generate_series(1, 8000) id;
CREATE TABLE items AS
  SELECT id, 1 + id % 8000 AS order_id, 1 + id % 1000 AS product_id FROM generate_series(1, 16000) id;

ALTER TABLE products ADD PRIMARY KEY (id);
ALTER TABLE orders ADD PRIMARY KEY (id);
CREATE INDEX reviews_by_product ON reviews (product_id);
CREATE INDEX orders_by_customer ON orders (customer_id);
CREATE INDEX items_by_order ON items (order_id);
VACUUM ANALYZE;
CREATE TABLE outbox (id bigserial PRIMARY KEY, order_id int);
