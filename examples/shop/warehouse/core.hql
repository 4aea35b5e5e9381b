-- Gives the orders of ${month} their types, and drops those that came twice.

INSERT OVERWRITE TABLE shop_core.orders PARTITION (month = '${month}')
SELECT DISTINCT id, lower(trim(region)) AS region, split(items, '[|]') AS items, CAST(amount AS DECIMAL(8,2)) AS amount
FROM shop_raw.orders
WHERE substr(day, 1, 7) = '${month}';
