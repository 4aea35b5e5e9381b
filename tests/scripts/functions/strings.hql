-- Positions count characters, from either end.
SELECT substr('héllo', 2, 2), substr('héllo', -4, 2), substr('abc', 0, 2), substr('abc', -4), substr('abc', 2, -1), substr('abc', 2, 2147483647), substr(12345, 2, 2), substr('abc', NULL);
----
él	él	ab			bc	23	NULL

SELECT hex(substr(binary('héllo'), 2, 1)), length(binary('é')), length('😀'), length(1.5), length(CAST('a' AS char(5))), length(NULL);
----
C3	2	1	3	1	NULL

SELECT substring_index('a::b::c', '::', -2), substring_index('a.b', '.', 5), substring_index('a.b', '', 1), substring_index('a.b', '.', 0), 'end';
----
:b::c	a.b			end

SELECT concat('a', NULL), concat(1, 2.5, true), concat(CAST('a' AS char(3)), 'b'), concat(DATE '2020-01-02', '!');
----
NULL	12.5true	ab	2020-01-02!

SELECT concat_ws(',', 'a', NULL, ''), concat_ws(NULL, 'a'), concat_ws(',', array('a', NULL), 'b'), concat_ws(',', array(), 'b'), concat_ws(',', split(NULL, ','), 'b');
----
a,	NULL	a,null,b	,b	b

SELECT lpad('é', 4, 'àb'), rpad('héllo', 2, 'x'), lpad('a', 3, ''), lpad('a', 0, 'x'), lpad(7, 3, 0), repeat('ab', -1), repeat('ab', 5);
----
àbàé	hé	NULL		007		ababababab

SELECT concat('[', trim('  a\t '), ']'), concat('[', ltrim('  '), ']'), upper('àß'), lower('ÀI'), initcap('a  bC\td-e'), reverse('a😀é');
----
[a	]	[]	ÀSS	ài	A  Bc	D-e	é😀a

SELECT instr('éaéa', 'a'), instr('a', ''), instr('', 'a'), locate('a', 'éaéa', 3), locate('', 'abc', 4), locate('a', 'abc', 0), locate('a', 'abc', NULL), locate('a', 'abc', 9);
----
2	1	0	4	4	0	0	0

SELECT find_in_set('', 'a,,b'), find_in_set('a,b', 'a,b'), find_in_set(NULL, 'a'), field(2, 1, 2), field('2', 1, 2), field(NULL, NULL), elt(0, 'a'), elt(2, 'a', 7);
----
2	0	NULL	2	0	0	NULL	7

SELECT replace('aaa', 'aa', 'b'), replace('aé', '', '-'), translate('héllo', 'élé', 'e'), levenshtein('', 'ab'), soundex('Pfister'), soundex('Tymczak'), soundex('é');
----
ba	-a-é-	heo	2	P236	T522	NULL

SELECT ascii('é'), ascii(''), chr(-1), chr(233), chr(65.9), hex(-1), hex('é'), hex(unhex('F')), bin(-1) = repeat('1', 64);
----
-61	0		é	A	FFFFFFFFFFFFFFFF	C3A9	0F	true

SELECT conv('zz', 36, 10), conv('12x', 10, 2), conv('x', 10, 2), conv('1', 1, 2), conv('-0', 10, 10), conv('99999999999999999999', 10, 16), conv('FFFFFFFFFFFFFFFF', 16, -10);
----
1295	1100	0	NULL	0	FFFFFFFFFFFFFFFF	-1

SELECT hex(encode('aé', 'UTF-16')), decode(unhex('FFFE6100'), 'UTF-16'), hex(encode('é', 'ISO-8859-1')), hex(unbase64('S G-_')), base64(binary(repeat('a', 61)));
----
FEFF006100E9	a	E9	486FBF	YWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYQ==

SELECT encode('é', 'US-ASCII');
----
FAILED: Execution Error, return code 1. cannot encode 'é' in US-ASCII

SELECT decode(binary('a'), 'no-such-set');
----
FAILED: SemanticException [Error 10014]: Line 1:7 Wrong arguments 'decode': unknown character set no-such-set

SELECT repeat('abc', 2000000000);
----
FAILED: Execution Error, return code 1. repeat would make a string of 6000000000 bytes; the limit is 1 GiB

SELECT upper(array('a'));
----
FAILED: SemanticException [Error 10016]: Line 1:7 Argument type mismatch 'upper': argument 1 of upper must be of a primitive type, got array<string>

SELECT substr('abc');
----
FAILED: SemanticException [Error 10015]: Line 1:7 Arguments length mismatch 'substr': substr takes 2 to 3 argument(s), got 1

-- Bytes that aren't UTF-8 pass through.
SELECT hex(concat(s, 'a')), hex(substr(s, 2)), hex(trim(s)), hex(replace(s, 'A', 'B')), s LIKE 'A%' FROM (SELECT concat(unhex('41FF'), '') s) t;
----
41FF61	FF	41FF	42FF	true

-- Columns and constants mix in any position, with strings of all sizes.
SELECT n, substr('a string longer than a view', n), substr(s, 3, n), trim(s, 'ab '), lpad(n, 3, s), concat(s, n)
FROM (SELECT stack(3, 1, 'ab', 14, 'a string that is not inlined', 20, NULL) AS (n, s)) t ORDER BY n;
----
1	a string longer than a view			ab1	ab1
14	er than a view	string that is	string that is not inlined	a14	a string that is not inlined14
20	n a view	NULL	NULL	NULL	NULL

SELECT typeof(concat(CAST('a' AS char(2)), CAST('b' AS char(3)))), typeof(concat(CAST('a' AS char(2)), CAST('b' AS varchar(3)))), typeof(upper(CAST('a' AS varchar(4)))), typeof(concat(binary('a'), binary('b')));
----
char(5)	varchar(5)	varchar(4)	binary

SELECT sentences('One. Two is e.g. this... Three?! 4,000 x'), sentences(NULL), sentences('');
----
[["One"],["Two","is","e.g","this"],["Three"],["4,000","x"]]	NULL	[]

SELECT lpad(true, 5, '.'), substr('abc', 2L), substr('abc', 1, 5000000000L);
----
.TRUE	bc	NULL

-- Occurrences overlap, and from the end only the delimiter's first character is dropped.
SELECT substring_index('aaaa', 'aa', 2), substring_index('a::b', '::', -1), substring_index('a::b:::c', '::', -2), substring_index('aébéc', 'é', -2), substring_index('a.b', '.', -2);
----
a	:b	::c	béc	a.b

SELECT initcap('ßa éA\u00A0B'), field(CAST(1.5 AS decimal(6,3)), 2.5, 1.5), array_join(array(true, false), ','), array_join(array(1.5, 2.25), ',');
----
ßa Éa b	2	true,false	1.5,2.25

SELECT reflect('java.lang.String', 'valueOf', true), reflect2(false, 'toString'), reflect2('\ta ', 'trim'), reflect2('Ab', 'equalsIgnoreCase', 'aB');
----
true	false	a	true

SELECT levenshtein(space(70000), space(70000));
----
FAILED: Execution Error, return code 1. levenshtein of 70000 and 70000 characters would take more than 4294967296 steps

SELECT length(sentences(repeat('.', 300000))[0][0]);
----
NULL
