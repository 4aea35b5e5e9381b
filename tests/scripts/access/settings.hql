set hive.security.authorization.enabled=true;
set user.name=admin;
set fs.s3a.endpoint=internal;
set user.name=bob;
set hive.exec.dynamic.partition.mode=strict;
set mapreduce.job.reduces=4;
set day=1;
set hivevar:password=mine;
SELECT ${hiveconf:day}, '${password}', '${hiveconf:hive.exec.dynamic.partition.mode}', '${system:user.name}';
----

-- The environment and the server's own settings are not defined for a user.
SELECT '${env:HOME}', '${system:user.home}', '${hiveconf:fs.s3a.endpoint}';
set copy=${env:HOME};
set copy;
set env:HOME;
set fs.s3a.endpoint;
----

set hive.users.in.admin.role=bob;
----

set hive.security.authorization.sqlstd.confwhitelist.append=.*;
----

set hive.metastore.warehouse.dir=${tmp};
----

set hiveconf:hive.metastore.uris=;
----

set metaconf:skep.mounts=;
----

set system:user.name=admin;
----

set fs.defaultFS=file:///;
----

set skep.spill.dir=${tmp};
----

set skep.function.Class=in_file;
----

set hive.exec.pre.hooks=;
----

set hive.table.parameters.default=avro.schema.url=${tmp};
----

set hive.constraint.notnull.enforce=false;
----

set hive.output.file.extension=/../x;
----

-- These would move a hidden column's values into another column.
set textinputformat.record.delimiter=,;
----

set parquet.column.index.access=true;
----

set orc.force.positional.evolution=false;
----

set skep.hive.version=3;
----

reset -d;
----

set user.name=admin;
set hive.security.authorization.sqlstd.confwhitelist.append=team\..*; set hive.users.in.admin.role=ann, bob; set user.name=bob; set team.name=a; set team.name;
----

SET ROLE ADMIN; set fs.s3a.endpoint;
----
