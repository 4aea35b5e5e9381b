CREATE TEMPORARY MACRO pick(path string) get_json_object(
  '{"s": "a\\"\\u00e9", "n": 1.50, "big": 12345678901234567890, "z": null, "o": {"k": [1, {"x": true}]}, "m": [[1, 2], [3]], "l": [{"a": 1}, {"a": [2, 3]}, {"b": 0}], "a b": 7}', path);
SELECT pick('$.s'), pick('$.n'), pick('$.big'), pick('$.z'), pick('$.o'), pick('$.o.k[1].x'), pick('$.a b'), pick('$.none'), pick('s'), pick('$.s.x'), pick('$..s');
----
a"é	1.5	12345678901234567890	NULL	{"k":[1,{"x":true}]}	true	7	NULL	NULL	NULL	NULL

SELECT pick('$.m[0]'), pick('$.m[0][1]'), pick('$.m[*]'), pick('$.m[*][0]'), pick('$.m[1][*]'), pick('$.m[2]'), pick('$.l.a'), pick('$.l[*].b'), pick('$.l[0].a'), pick('$.o[0]');
----
[1,2]	2	[[1,2],[3]]	[1,3]	3	NULL	[1,2,3]	[0]	1	NULL

SELECT get_json_object('[{"a":1},{"a":2}]', '$[1].a'), get_json_object('[1,2]', '$.[0]'), get_json_object('[1]', '$'), get_json_object('{"a" : 1}', '$'), get_json_object('{"a":1,"a":2}', '$.a');
----
2	1	[1]	{"a":1}	2

-- A document is checked to its end.
SELECT get_json_object('{"a":1,"b":}', '$.a'), get_json_object('{"a":1} tail', '$.a'), get_json_object("{'a':1}", '$.a'), get_json_object('', '$.a'), get_json_object(NULL, '$.a');
----
NULL	1	NULL	NULL	NULL

SELECT id, a, b FROM (SELECT stack(3, 1, '{"a":"x","b":{"c":1e2}}', 2, 'oops', 3, NULL) AS (id, doc)) t
LATERAL VIEW json_tuple(doc, 'a', 'b') j AS a, b ORDER BY id;
----
1	x	{"c":100.0}
2	NULL	NULL
3	NULL	NULL

SELECT json_read('{"m":{"1":[1.25,null]},"d":"2020-01-02"}', 'struct<m:map<int,array<decimal(4,1)>>,d:date>'), json_read(NULL, 'int');
----
{"m":{1:[1.3,null]},"d":"2020-01-02"}	NULL

SELECT json_read('{"b":1}', 'struct<a:int>');
----
FAILED: Execution Error, return code 1. json_read: cannot read 'b' as a field of the struct

SELECT parse_url_tuple('HTTP://me:pw@Host.org:8/a%20b?x=1&y=&xy=3#f?g', 'PROTOCOL', 'USERINFO', 'HOST', 'AUTHORITY', 'PATH', 'FILE', 'REF', 'QUERY:y', 'QUERY:xy', 'host');
----
http	me:pw	Host.org	me:pw@Host.org:8	/a%20b	/a%20b?x=1&y=&xy=3	f?g		3	NULL

SELECT parse_url('a.org/p', 'HOST'), parse_url('http://a.org:x/', 'HOST'), parse_url('http://[::1]:80', 'HOST'), parse_url('http://a.org?k=1', 'QUERY', 'k'), parse_url('s3://b/k', 'HOST');
----
NULL	NULL	[::1]	1	NULL

SELECT xpath('<a><b id="1">x&amp;y</b><b id="2"/></a>', '//b/text()'), xpath('<a><b id="1"/><b id="2"/></a>', '//@id'), xpath('<a><b/></a>', 'a/b'), xpath_string('', 'a'), xpath_int('<a>x</a>', 'a'), xpath_double('<a>x</a>', 'a');
----
["x&y"]	["1","2"]	[]	NULL	0	NaN

SELECT xpath_string('<a>', 'a');
----
FAILED: Execution Error, return code 1. invalid XML '<a>': XML parsing error at 3: {UnclosedElement}

SELECT xpath_string(concat(repeat('<a>', 20000), repeat('</a>', 20000)), 'a');
----
FAILED: Execution Error, return code 1. the XML is nested more than 500 levels deep

SELECT get_json_object('{"a":1}', "$['a']"), get_json_object('1', '$'), get_json_object('[1]', '$'), get_json_object('[{"a":1}]', '$.[0].a');
----
NULL	NULL	[1]	1

-- A name matches whatever its prefix, and a path with a prefix matches nothing.
SELECT xpath_string(x, 'a/b'), xpath_string(x, 'a/@i'), xpath(x, 'y:a/y:b/text()'), xpath_string(x, 'name(*/*)'), xpath_string(x, 'local-name(*/*)'), xpath_string(x, '//*[name() = "y:b"]'), xpath_string(x, 'name(a/@i)')
FROM (SELECT '<a xmlns="u" xmlns:y="v" y:i="2"><y:b>1</y:b></a>' x) t;
----
1	2	[]	y:b	b	1	y:i

SELECT hex(xpath_string('<!DOCTYPE a><a>x\r\n&#13;<![CDATA[y]]></a>', 'a/text()'));
----
780A0D79

SELECT xpath_int(concat('<a>', repeat('<b c=">"/><!--<d>--><![CDATA[<e>]]>', 600), '</a>'), 'count(a/b)');
----
600

SELECT xpath_string(concat(repeat('<a b="/>">', 100000), repeat('</a>', 100000)), 'a');
----
FAILED: Execution Error, return code 1. the XML is nested more than 500 levels deep

SELECT xpath_string(concat('<a', repeat(' b="1"', 1001), '/>'), 'a');
----
FAILED: Execution Error, return code 1. an XML element has more than 1000 attributes
