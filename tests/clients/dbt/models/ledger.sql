{{ config(materialized='incremental', incremental_strategy='append') }}

select id, customer, amount, '{{ var("today") }}' as booked
from {{ ref('orders') }}
{% if is_incremental() %}
where id > (select max(id) from {{ this }})
{% endif %}
