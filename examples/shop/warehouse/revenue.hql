-- Ranks the regions by their revenue in ${month}.

WITH totals AS (
  SELECT region, count(*) AS orders, sum(amount) AS revenue
  FROM shop_core.orders WHERE month = '${month}' GROUP BY region
)
INSERT OVERWRITE TABLE shop_mart.revenue PARTITION (month = '${month}')
SELECT *, rank() OVER (ORDER BY revenue DESC NULLS LAST) AS place FROM totals;
