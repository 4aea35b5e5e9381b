-- Regions with the same revenue share a place.
source ../tables.hql;

GIVEN shop_core.orders;
| region | amount | month   |
| north  | 6.00   | 2024-01 |
| north  | 4.00   | 2024-01 |
| south  | 10.00  | 2024-01 |
| west   | 3.00   | 2024-01 |

set hivevar:month=2024-01;
source ../revenue.hql;

SELECT region, orders, revenue, place FROM shop_mart.revenue;
| region | orders | revenue | place |
| north  | 2      | 10.00   | 1     |
| south  | 1      | 10.00   | 1     |
| west   | 1      | 3.00    | 3     |
