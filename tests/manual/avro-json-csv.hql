dfs -mkdir -p hdfs:///schemas;
dfs -put u.avsc hdfs:///schemas;
