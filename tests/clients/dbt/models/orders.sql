{{ config(materialized='view') }}

select id, customer, day, cast(cents / 100 as decimal(9, 2)) as amount
from {{ ref('raw_orders') }}
where day <= date '{{ var("today") }}'
