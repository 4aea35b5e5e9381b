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
1	mine	strict	tester

-- The environment and the server's own settings are not defined for a user.
SELECT '${env:HOME}', '${system:user.home}', '${hiveconf:fs.s3a.endpoint}';
set copy=${env:HOME};
set copy;
set env:HOME;
set fs.s3a.endpoint;
----
${env:HOME}	${system:user.home}	${hiveconf:fs.s3a.endpoint}
copy=${env:HOME}
env:HOME is a hidden config
fs.s3a.endpoint is a hidden config

set hive.users.in.admin.role=bob;
----
Query returned non-zero code: 1, cause: Permission denied: setting hive.users.in.admin.role is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting hive.users.in.admin.role is for admins

set hive.security.authorization.sqlstd.confwhitelist.append=.*;
----
Query returned non-zero code: 1, cause: Permission denied: setting hive.security.authorization.sqlstd.confwhitelist.append is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting hive.security.authorization.sqlstd.confwhitelist.append is for admins

set hive.metastore.warehouse.dir=${tmp};
----
Query returned non-zero code: 1, cause: Permission denied: setting hive.metastore.warehouse.dir is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting hive.metastore.warehouse.dir is for admins

set hiveconf:hive.metastore.uris=;
----
Query returned non-zero code: 1, cause: Permission denied: setting hiveconf:hive.metastore.uris is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting hiveconf:hive.metastore.uris is for admins

set metaconf:skep.mounts=;
----
Query returned non-zero code: 1, cause: Permission denied: setting metaconf:skep.mounts is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting metaconf:skep.mounts is for admins

set system:user.name=admin;
----
Query returned non-zero code: 1, cause: Permission denied: setting system:user.name is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting system:user.name is for admins

set fs.defaultFS=file:///;
----
Query returned non-zero code: 1, cause: Permission denied: setting fs.defaultFS is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting fs.defaultFS is for admins

set skep.spill.dir=${tmp};
----
Query returned non-zero code: 1, cause: Permission denied: setting skep.spill.dir is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting skep.spill.dir is for admins

set skep.function.Class=in_file;
----
Query returned non-zero code: 1, cause: Permission denied: setting skep.function.Class is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting skep.function.Class is for admins

set hive.exec.pre.hooks=;
----
Query returned non-zero code: 1, cause: Permission denied: setting hive.exec.pre.hooks is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting hive.exec.pre.hooks is for admins

set skep.hooks.program=true;
----
Query returned non-zero code: 1, cause: Permission denied: setting skep.hooks.program is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting skep.hooks.program is for admins

set skep.history=false;
----
Query returned non-zero code: 1, cause: Permission denied: setting skep.history is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting skep.history is for admins

set hive.querylog.location=${tmp};
----
Query returned non-zero code: 1, cause: Permission denied: setting hive.querylog.location is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting hive.querylog.location is for admins

set hive.openlineage.transport.url=;
----
Query returned non-zero code: 1, cause: Permission denied: setting hive.openlineage.transport.url is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting hive.openlineage.transport.url is for admins

set hive.stats.collect.scancols=true;
----
Query returned non-zero code: 1, cause: Permission denied: setting hive.stats.collect.scancols is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting hive.stats.collect.scancols is for admins

set skep.sandbox=${tmp};
----
Query returned non-zero code: 1, cause: Permission denied: setting skep.sandbox is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting skep.sandbox is for admins

set skep.cluster=;
----
Query returned non-zero code: 1, cause: Permission denied: setting skep.cluster is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting skep.cluster is for admins

set skep.cluster.force=true;
----
Query returned non-zero code: 1, cause: Permission denied: setting skep.cluster.force is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting skep.cluster.force is for admins

set skep.cluster.certificates=${tmp};
----
Query returned non-zero code: 1, cause: Permission denied: setting skep.cluster.certificates is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting skep.cluster.certificates is for admins

set skep.memory.limit=1g;
----
Query returned non-zero code: 1, cause: Permission denied: setting skep.memory.limit is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting skep.memory.limit is for admins

set skep.optimize=false;
----
Query returned non-zero code: 1, cause: Permission denied: setting skep.optimize is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting skep.optimize is for admins

set hive.table.parameters.default=avro.schema.url=${tmp};
----
Query returned non-zero code: 1, cause: Permission denied: setting hive.table.parameters.default is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting hive.table.parameters.default is for admins

set hive.constraint.notnull.enforce=false;
----
Query returned non-zero code: 1, cause: Permission denied: setting hive.constraint.notnull.enforce is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting hive.constraint.notnull.enforce is for admins

set hive.output.file.extension=/../x;
----
Query returned non-zero code: 1, cause: Permission denied: setting hive.output.file.extension is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting hive.output.file.extension is for admins

-- These would move a hidden column's values into another column.
set textinputformat.record.delimiter=,;
----
Query returned non-zero code: 1, cause: Permission denied: setting textinputformat.record.delimiter is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting textinputformat.record.delimiter is for admins

set parquet.column.index.access=true;
----
Query returned non-zero code: 1, cause: Permission denied: setting parquet.column.index.access is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting parquet.column.index.access is for admins

set orc.force.positional.evolution=false;
----
Query returned non-zero code: 1, cause: Permission denied: setting orc.force.positional.evolution is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting orc.force.positional.evolution is for admins

set skep.hive.version=3;
----
Query returned non-zero code: 1, cause: Permission denied: setting skep.hive.version is for admins
FAILED: SemanticException [Error 40000]: Permission denied: setting skep.hive.version is for admins

reset -d;
----
Query returned non-zero code: 1, cause: Permission denied: reset -d is for admins
FAILED: SemanticException [Error 40000]: Permission denied: reset -d is for admins

-- All that a user may set. A new setting that shows up here must name no file or program, and must open nothing.
set;
----
avro.output.codec=deflate
copy=${env:HOME}
day=1
hive.autogen.columnalias.prefix.includefuncname=false
hive.autogen.columnalias.prefix.label=_c
hive.cli.errors.ignore=true
hive.cli.print.current.db=false
hive.cli.print.escape.crlf=false
hive.cli.print.header=false
hive.cli.prompt=hive
hive.compat=0.12
hive.create.as.acid=false
hive.create.as.external.legacy=false
hive.create.as.insert.only=false
hive.datetime.formatter=DATETIME
hive.datetime.formatter.resolver.style=SMART
hive.decode.partition.name=false
hive.default.fileformat=TextFile
hive.default.fileformat.managed=none
hive.default.nulls.last=true
hive.display.partition.cols.separately=true
hive.error.on.empty.partition=false
hive.exec.compress.output=false
hive.exec.drop.ignorenonexistent=true
hive.exec.dynamic.partition=true
hive.exec.dynamic.partition.mode=strict
hive.exec.max.dynamic.partitions=1000
hive.exec.parallel=false
hive.exec.parallel.thread.number=8
hive.exec.rowoffset=false
hive.groupby.orderby.position.alias=false
hive.groupby.position.alias=false
hive.int.timestamp.conversion.in.seconds=false
hive.local.time.zone=LOCAL
hive.mapred.mode=
hive.materializedview.rebuild.incremental=true
hive.materializedview.rewriting=true
hive.merge.cardinality.check=true
hive.msck.path.validation=throw
hive.orderby.position.alias=true
hive.query.results.cache.enabled=true
hive.query.timeout.seconds=0s
hive.remove.orderby.in.subquery=true
hive.resultset.use.unique.column.names=true
hive.sample.seednumber=0
hive.security.authorization.enabled=true
hive.session.silent=true
hive.stats.autogather=true
hive.strict.checks.bucketing=true
hive.strict.checks.cartesian.product=false
hive.strict.checks.no.partition.filter=false
hive.strict.checks.orderby.no.limit=false
hive.strict.checks.type.safety=true
hive.strict.timestamp.conversion=true
hive.support.quoted.identifiers=column
hive.typecheck.on.insert=true
hivevar:data=${data}
hivevar:tmp=${tmp}
hivevar:warehouse=${warehouse}
mapred.output.compression.codec=
mapred.output.compression.type=
mapreduce.job.reduces=4
mapreduce.output.fileoutputformat.compress.codec=org.apache.hadoop.io.compress.DefaultCodec
mapreduce.output.fileoutputformat.compress.type=RECORD
orc.bloom.filter.columns=
orc.bloom.filter.fpp=0.01
orc.compress=ZLIB
orc.compress.size=262144
orc.compression.strategy=SPEED
parquet.compression=UNCOMPRESSED
silent=on
skep.cli.table=true
user.name=bob
system:user.name=tester

set user.name=admin;
set hive.security.authorization.sqlstd.confwhitelist.append=team\..*; set hive.users.in.admin.role=ann, bob; set user.name=bob; set team.name=a; set team.name;
----
team.name=a

SET ROLE ADMIN; set fs.s3a.endpoint;
----
fs.s3a.endpoint=internal
