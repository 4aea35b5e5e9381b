{{
  config(
    materialized='incremental',
    incremental_strategy='merge',
    unique_key='customer',
    file_format='orc',
    tbl_properties={'transactional': 'true'},
  )
}}

select customer, spent from {{ ref('customers') }}
