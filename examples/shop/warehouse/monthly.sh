#!/bin/sh
# Builds one month, such as 2024-01. HIVE names the program to run.
set -e
cd "$(dirname "$0")"
hive=${HIVE:-skep}
month=$1

$hive -S -f tables.hql
$hive -S -e "LOAD DATA LOCAL INPATH '../orders.csv' OVERWRITE INTO TABLE shop_raw.orders"
for script in core revenue; do
    $hive -S -d month="$month" -f $script.hql
done

sql="INSERT OVERWRITE TABLE shop_mart.items PARTITION (month = '$month')
SELECT item, count(*) AS orders FROM shop_core.order_items WHERE month = '$month' GROUP BY item"
$hive -S -e "$sql"
