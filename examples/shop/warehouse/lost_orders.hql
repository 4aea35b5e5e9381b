-- The orders that never reached the clean layer. It has a trap, for `skep check` to find.

SELECT id FROM shop_raw.orders
WHERE id NOT IN (SELECT id FROM shop_core.orders WHERE month >= '2024-01');
