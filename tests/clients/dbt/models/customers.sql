{{ config(materialized='table', file_format='parquet') }}

select customer, count(*) as orders, sum(amount) as spent
from {{ ref('orders') }}
group by customer
