-- An order that came twice counts once, and other months stay out.
source ../tables.hql;

GIVEN shop_raw.orders;
| id | day        | region   | items      | amount |
| 1  | 2024-01-05 | " North" | "tea|cups" | 12.5   |
| 1  | 2024-01-05 | north    | "tea|cups" | 12.50  |
| 2  | 2024-01-19 | south    | tea        | n/a    |
| 3  | 2024-02-02 | south    | cups       | 8.50   |

set hivevar:month=2024-01;
source ../core.hql;

SELECT * FROM shop_core.orders;
| id | region | items          | amount | month   |
| 1  | north  | ["tea","cups"] | 12.50  | 2024-01 |
| 2  | south  | ["tea"]        | NULL   | 2024-01 |
