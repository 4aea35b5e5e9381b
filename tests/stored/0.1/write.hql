USE shop;
INSERT INTO visits PARTITION (day = '2024-01-03', site = 'c') SELECT '/thanks', array('old'), 2;
ALTER TABLE visits DROP PARTITION (day = '2024-01-02');
ALTER TABLE visits RENAME TO pages;
SELECT url, seconds, day FROM pages ORDER BY url;

INSERT INTO customers (id, name) VALUES (4, 'fourth');
SELECT * FROM customers WHERE id = 4;
INSERT OVERWRITE TABLE default.prices SELECT item, price * 2, since, pack FROM default.prices;
SELECT price FROM default.prices;

INSERT INTO orders VALUES (6, 4, 60, 2024);
UPDATE orders SET amount = amount + 1 WHERE id IN (1, 3);
DELETE FROM orders WHERE id = 4;
SELECT *, ROW__ID FROM orders ORDER BY id;
ALTER TABLE orders COMPACT 'major';
SELECT * FROM spending ORDER BY who;
ALTER MATERIALIZED VIEW yearly REBUILD;
SELECT * FROM yearly ORDER BY year;
INSERT INTO notes VALUES ('added');
SELECT * FROM notes;

-- Its folder has been restored from the trash.
CREATE TABLE dropped (line STRING);
SELECT * FROM dropped;
