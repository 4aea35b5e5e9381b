select booked.total, spent.total as expected
from (select sum(amount) as total from {{ ref('ledger') }}) booked
cross join (select sum(spent) as total from {{ ref('balances') }}) spent
where booked.total <> spent.total
