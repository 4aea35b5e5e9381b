SELECT 'a\nb' LIKE 'a%b', 'é' LIKE '_', 'ab' LIKE 'ab%b', 'a_b' LIKE 'a\_b', 'axb' LIKE 'a\_b', 'a\\b' LIKE 'a\\b', '' LIKE '%', 12 LIKE '1%', NULL LIKE 'a';
----
true	true	false	true	false	true	true	true	NULL

SELECT s, p, s LIKE p, 'abc' LIKE p, s RLIKE p FROM (SELECT stack(3, 'abc', 'a%', 'b', 'b', 'c', NULL) AS (s, p)) t ORDER BY s;
----
abc	a%	true	true	false
b	b	true	false	true
c	NULL	NULL	NULL	NULL

SELECT 'a' LIKE ANY ('b', NULL), 'a' LIKE ANY ('a', NULL), 'a' LIKE ALL ('b', NULL), 'a' NOT LIKE ALL ('a', '%');
----
NULL	NULL	NULL	false

-- Java's dialect: ASCII classes, look-around, back-references, and $ before a last line end.
SELECT 'é' RLIKE '\\w', 'ab' RLIKE 'a(?=b)', 'aa' RLIKE '(a)\\1', 'a\n' RLIKE 'a$', 'a.b' RLIKE '\\Q.\\E', 'AB' RLIKE '(?i)ab', '中' RLIKE '[\\u4e00-\\u9fa5]', 'a' RLIKE '';
----
false	true	true	true	true	true	true	false

SELECT regexp_extract('a=1', '(b)=(\\d)', 2), regexp_extract('a', '(b)?a', 1), regexp_extract('xay', 'a', 0), regexp_extract(NULL, 'a', 0), regexp_extract('a long text with key=some-value-in-it!', 'key=([\\w-]+)');
----
	NULL	a	NULL	some-value-in-it

SELECT regexp_extract('a', 'a', 1);
----
FAILED: Execution Error, return code 1. the regular expression 'a' has no group 1

SELECT regexp_replace('abc', 'x*', '-'), regexp_replace('baac', 'a*', '-'), regexp_replace('a.b', '\\.', '\\$'), regexp_replace('ab', '(a)(x)?', '$2$10'), regexp_replace('a b', '(?<w>b)', concat('$', '{w}!')), regexp_replace('a', 'a', NULL);
----
-a-b-c-	-b--c-	a$b	a0b	a b!	NULL

SELECT regexp_replace('a', 'a', '$');
----
FAILED: Execution Error, return code 1. the replacement '$' has a $ or a \ that lacks its argument

SELECT 'a' RLIKE '(';
----
FAILED: SemanticException [Error 10014]: Line 1:7 Wrong arguments 'rlike': invalid regular expression '(': Opening parenthesis without closing parenthesis

SELECT split('a,b,,', ','), split('', ','), split('aé', ''), split('a|b', '|'), split('a|b', '\\|'), split(',a', ','), split('a1b', '(?=\\d)'), split(NULL, ','), split('a.b', '.');
----
["a","b","",""]	[""]	["a","é",""]	["a","|","b",""]	["a","b"]	["","a"]	["a","1b"]	NULL	["","","",""]

SELECT str_to_map('a:1,b:2:3,a:4,c,'), str_to_map(''), str_to_map(CAST(NULL AS string)), str_to_map('a=1|b=2', '\\|', '=')['b'];
----
{"a":"4","b":"2:3","c":null}	{"":null}	{}	2

SELECT regexp_replace('中，a', '\\p{InCJK_UNIFIED_IDEOGRAPHS}|\\p{InHalfwidthAndFullwidthForms}', '');
----
a
